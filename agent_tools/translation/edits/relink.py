"""Points a source page's links at the translated page, image and anchor."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from urllib.parse import quote, unquote

from agent_tools.markdown.anchors import heading_anchors, html_anchors
from agent_tools.markdown.blocks import Block, read_page
from agent_tools.markdown.links import Target, hosted_prefix, relative_path, resolve
from agent_tools.markdown.pages import SUFFIXES
from agent_tools.markdown.parser import definitions, events
from agent_tools.markdown.twins import chinese_names, english_names
from agent_tools.translation.edits.references import References
from agent_tools.translation.edits.switches import true_to_their_names
from agent_tools.translation.pairs import Pair
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.tokens import Language, of_kind
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

_LANGUAGE_MARK = re.compile(r"(?<![^/])(?:zh|en)/|_(?:zh|en)(?=\.\w+$)|^(?:\.\.?/)+")


class Unsure(Exception):
    """Why a change cannot be carried over without a person."""


class Site:
    """The repository's pages as links will find them, with the pages that this run writes."""

    def __init__(self, repo: Repo, twins: dict[str, str], written: dict[str, bytes] | None = None) -> None:
        self.repo, self.written = repo, written or {}
        self._twins = {"zh": twins, "en": {en: zh for zh, en in twins.items()}}
        self._anchors: dict[str, dict[str, str | None]] = {}

    def exists(self, path: str) -> bool:
        return path in self.written or (not path.startswith("..") and self.repo.exists(path))

    def twin(self, path: str, language: Language) -> str | None:
        if path.endswith(SUFFIXES):
            return self._twins[language].get(path)
        return next(filter(self.exists, english_names(path) if language == "zh" else chinese_names(path)), None)

    def translated_anchor(self, path: str, twin: str, anchor: str, language: Language) -> str | None:
        """None where the anchor is good in the source, and its place in the translation is not known."""
        if path not in self._anchors:
            try:
                source, target = (read_page(self.read(name), name).blocks for name in (path, twin))
            except UserError:
                return None
            own, theirs = anchors_by_block(source), anchors_by_block(target)
            pairs = align(source, target, language)
            self._anchors[path] = {name: theirs.get(pairs.get(i, -1)) for i, name in own.items()}
            explicit = [set(html_anchors("\n".join(block.body for block in side))) for side in (source, target)]
            self._anchors[path] |= dict.fromkeys(explicit[0])
            for i, j in pairs.items():
                ids = html_anchors(source[i].body), html_anchors(target[j].body)
                self._anchors[path] |= dict(zip(*ids, strict=True)) if len(ids[0]) == len(ids[1]) == 1 else {}
            self._anchors[path] |= {name: name for name in explicit[1]}
        known = self._anchors[path]
        return known[anchor] if anchor in known else known.get(anchor.lower(), anchor)

    def read(self, path: str) -> bytes:
        return self.written.get(path) or self.repo.read(path) or b""


class Linker:
    def __init__(self, site: Site, pair: Pair) -> None:
        self.site, self.pair = site, pair

    @cached_property
    def references(self) -> References:
        source, target = (
            {label: destination for label, destination, *_ in definitions(self.site.read(path), path)}
            for path in (self.pair.source, self.pair.found_at)
        )
        theirs, own = (
            [label for label in source if label not in target],
            [label for label in target if label not in source],
        )
        found = self.partners([source[label] for label in theirs], [target[label] for label in own], guess=False)
        return References({label: label for label in source} | {theirs[i]: own[j] for i, j in found.items()})

    def localise(self, destination: str, *, anyway: bool = False, same_page: bool = False) -> str:
        """Where the anchor has no known translation, raises Unsure; with `anyway`, links to the source page."""
        host = hosted_prefix(destination)
        local = destination.removeprefix(host)
        place = resolve(self.pair.source, local)
        if place is None or not self.site.exists(place.path):
            return destination
        own_page = place.path == self.pair.source
        twin = self.pair.target if own_page else self.site.twin(place.path, self.pair.language)
        if same_page:
            twin = None
        location, hash_mark, anchor = local.partition("#")
        if twin and anchor and twin.endswith(SUFFIXES):
            translated = self.site.translated_anchor(place.path, twin, place.anchor, self.pair.language)
            if translated is None and not anyway:
                raise Unsure(f"the heading that {destination} leads to has no known translation in {twin}")
            if translated is None:
                twin = None
            elif translated != place.anchor:
                anchor = translated
        # A link to the other language is a language switch, and switches back in the translation.
        path = self.pair.source if place.path == self.pair.target else twin or place.path
        same = resolve(self.pair.target, location)
        if not same or same.path != path:
            location, question_mark, query = location.partition("?")
            spelt = relative_path(self.pair.target, path, location)
            location = (
                (quote(spelt, safe="/%") if re.search("%[89a-fA-F]", location) else spelt) + question_mark + query
            )
        return host + location + hash_mark + anchor

    def follow(self, old: str, new: str, partner: str) -> str:
        """What the translation's link `partner` becomes, now that the source's link went from `old` to `new`."""
        place = _place(self.pair.source, new)
        link = self._follow_page(old, new, partner, place) if place else self._follow_address(old, new, partner)
        if link is None:
            raise Unsure(f"the source now links to {new}, and the translation has a link of its own, {partner}")
        return link

    def _follow_page(self, old: str, new: str, partner: str, place: Target) -> str | None:
        own = _place(self.pair.found_at, partner)
        only_moved = self._only_moved(old, new)
        link = self.localise(new, same_page=only_moved and self._stays_untranslated(old, partner))
        if partner == link or (not own and not _is_same_address(old, partner)):
            return partner if only_moved or partner == link else None
        if (
            own
            and self.site.exists(own.path)
            and not self.site.exists(place.path)
            and _file_name(partner) == _file_name(new)
        ):
            # The source's link is broken, and the translation's works.
            return partner
        if _file_name(partner) not in (_file_name(old), _file_name(link)):
            if only_moved:
                return self._own_file(partner, link, place)
            if self._is_own_file(old, partner):
                return None
        if own and own.anchor and "#" not in old + new:
            return _with_anchor_of(partner, self._hosted_like(partner, old, link)) if only_moved else None
        return self._hosted_like(partner, old, link)

    def _follow_address(self, old: str, new: str, partner: str) -> str | None:
        """The source now links out of the repository."""
        if partner in (old, new):
            return new
        if resolve(self.pair.target, partner):
            return None if self._is_own_file(old, partner) else new
        if _tidied(old) == _tidied(new):
            return partner
        ours, theirs = ("/zh/", "/en/") if self.pair.language == "zh" else ("/en/", "/zh/")
        if ours in new and partner in (old.replace(ours, theirs), new.replace(ours, theirs)):
            return new.replace(ours, theirs)
        return None

    def _is_own_file(self, old: str, partner: str) -> bool:
        """Whether the translation links to a file that is there, and is neither the source's nor its twin."""
        own = _place(self.pair.found_at, partner)
        expected = (_file_name(old), _file_name(self.localise(old, anyway=True)))
        return bool(own and self.site.exists(own.path) and _file_name(partner) not in expected)

    def _hosted_like(self, partner: str, old: str, link: str) -> str:
        """A translation that gave a full address where the source had a path keeps doing so."""
        host = hosted_prefix(partner)
        if host and not hosted_prefix(old) and (local := resolve(self.pair.target, link)):
            return _with_anchor_of(link, host + relative_path("", local.path, partner.removeprefix(host)))
        return link

    def _own_file(self, partner: str, link: str, moved_to: Target) -> str:
        """The source's file moved, and the translation links to a file of its own, such as a redrawn figure."""
        own = _place(self.pair.found_at, partner)
        if own and self.site.exists(own.path):
            return partner
        beside = own and posixpath.join(posixpath.dirname(moved_to.path), posixpath.basename(own.path))
        if beside and self.site.exists(beside):
            _, hash_mark, anchor = partner.partition("#")
            host = hosted_prefix(partner)
            return host + relative_path(self.pair.target, beside, partner.removeprefix(host)) + hash_mark + anchor
        return link

    def _only_moved(self, old: str, new: str) -> bool:
        was, now = _place(self.pair.source, old), _place(self.pair.source, new)
        if not was or not now or was.anchor != now.anchor:
            return False
        return was == now or (_file_name(was.path) == _file_name(now.path) and not self.site.exists(was.path))

    def _stays_untranslated(self, link: str, partner: str) -> bool:
        """The translation leads to the very page that the source does. That may be on purpose, so it is kept."""
        place = _place(self.pair.source, link)
        return place is not None and place == _place(self.pair.found_at, partner)

    def partners(self, source_links: list[str], target_links: list[str], *, guess: bool = True) -> dict[int, int]:
        """Which link of a translated block stands for which link of its source; word order may differ.

        With `guess`, the one link that is left on each side is a pair.
        """
        found: dict[int, int] = {}
        keys: list[Callable[[str], str]] = [str, _page_and_anchor, _page, _file_name, lambda link: ""]
        for key in keys if guess else keys[:-1]:
            taken = set(found.values())
            free = _grouped((j for j in range(len(target_links)) if j not in taken), target_links, key)
            rest = _grouped((i for i in range(len(source_links)) if i not in found), source_links, key)
            matched: list[tuple[int, int]] = []
            for wanted, rivals in rest.items():
                if len({source_links[i] for i in rivals}) == 1 == len({target_links[j] for j in free[wanted]}):
                    matched += zip(rivals, free[wanted], strict=False)
            found.update(sorted(matched))
        return found

    def localise_text(self, text: str, old_source: str = "", old_target: str = "", *, anyway: bool = False) -> str:
        """Localises every link in a text. A link that the old translation spelt in its own way keeps that spelling."""
        chosen = self._own_spellings(old_source, old_target)
        text = self.references.localise(text) if "[" in text else text
        text = _with_links(text, lambda link: chosen.get(link) or self.localise(link, anyway=anyway))
        return true_to_their_names(text, self.pair)

    def as_in_source(self, answer: str, source: str, old_source: str, old_target: str) -> str:
        """An answer may spell a link as the source does, as the old translation did, or as we would."""
        chosen, links = self._own_spellings(old_source, old_target), dict.fromkeys(_links(source))
        plain = {spelt: link for link in links for spelt in (self.localise(link, anyway=True), chosen.get(link))}
        plain = {self.localise(link, anyway=True, same_page=True): link for link in links} | plain
        return _with_links(answer, lambda link: link if link in links else plain.get(link, link))

    def _own_spellings(self, source: str, target: str) -> dict[str, str]:
        old, own = _links(source), _links(target)
        return {
            old[i]: own[j]
            for i, j in self.partners(old, own).items()
            if old[i] != own[j] or self._stays_untranslated(old[i], own[j])
        }

    def after_move(self, text: str) -> str:
        """Mends the relative links that moving the translation to its new name would break."""

        def mended(link: str) -> str:
            was, now = (resolve(page, link) for page in (self.pair.found_at, self.pair.target))
            if not was or not now or link[0] == "#" or was.path == now.path or not self.site.exists(was.path):
                return link
            _, hash_mark, anchor = link.partition("#")
            path = self.pair.target if was.path == self.pair.found_at else was.path
            return relative_path(self.pair.target, path, link) + hash_mark + anchor

        return _with_links(text, mended)


def _place(page: str, destination: str) -> Target | None:
    return resolve(page, destination.removeprefix(hosted_prefix(destination)))


def _with_anchor_of(model: str, link: str) -> str:
    return link.partition("#")[0] + "".join(model.partition("#")[1:])


def _is_same_address(old: str, partner: str) -> bool:
    return _page(_tidied(old)) == _page(_tidied(partner))


def _tidied(address: str) -> str:
    """What two spellings of one address share."""
    return re.sub(r"^https?://(?:www\.)?|/+(?=[/#?]|$)", "", unquote(address))


def _links(text: str) -> list[str]:
    return [link.text for link in of_kind(text, "zh", "link")]


def _grouped(indices: Iterable[int], links: list[str], key: Callable[[str], str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index in indices:
        groups[key(links[index])].append(index)
    return groups


def _with_links(text: str, respell: Callable[[str], str]) -> str:
    pieces, end = list[str](), len(text)
    for link in reversed(of_kind(text, "zh", "link")):
        pieces += text[link.end : end], respell(link.text)
        end = link.start
    return text[:end] + "".join(reversed(pieces))


def anchors_by_block(blocks: list[Block]) -> dict[int, str]:
    headings = [i for i, block in enumerate(blocks) if block.kind == "heading"]
    return dict(zip(headings, heading_anchors(_plain_title(blocks[i].body) for i in headings), strict=True))


def _plain_title(markdown: str) -> str:
    parts = events(f"# {' '.join(markdown.splitlines())}".encode(), "a heading")
    return "".join(detail for kind, detail, _, _ in parts if kind in ("Text", "Code", "InlineMath"))


def _page_and_anchor(link: str) -> str:
    return f"{_page(link)}#{link.partition('#')[2]}"


def _page(link: str) -> str:
    return _LANGUAGE_MARK.sub("", unquote(link.partition("#")[0]))


def _file_name(link: str) -> str:
    return posixpath.basename(_page(link).rstrip("/"))
