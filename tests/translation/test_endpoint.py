"""`docs sync` against a server on loopback that speaks the chat completions protocol."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.translation.flow import EN, ZH, page, pair

COUNT = 15


def completion(content, finish_reason="stop"):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": content}}
    return 200, json.dumps({"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]})


def translated(tasks):
    answers = [{"id": task["id"], "text": task["text"].replace("运行", "Run")} for task in tasks]
    return f"```json\n{json.dumps({'translations': answers})}\n```"


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            httpd.headers_seen.append(dict(self.headers))
            httpd.requests.append(request)
            status, body = httpd.reply(json.loads(request["messages"][-1]["content"])["tasks"])
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                while httpd.drips and not httpd.over.wait(0.02):
                    self.wfile.write(b"\n")
                self.wfile.write(body.encode())

        def log_message(self, *arguments):
            pass

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.headers_seen, httpd.over = [], threading.Event()
    httpd.requests, httpd.drips = [], False
    httpd.reply = lambda tasks: completion(translated(tasks))
    httpd.url = f"http://127.0.0.1:{httpd.server_port}/v1"
    threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
    yield httpd
    httpd.over.set()
    httpd.shutdown()
    httpd.server_close()


def steps(verb):
    return page(*(f"{verb} `step{k}`" for k in range(COUNT)))


@pytest.fixture
def run(checkout, server):
    checkout.commit(pair(steps("编译"), steps("Build")))
    checkout.commit({ZH: steps("运行")})
    return lambda *options: checkout.run("docs", "sync", "--json", "--endpoint", server.url, "--model", "m", *options)


def test_tasks_go_in_batches_with_our_key_alone(checkout, server, run, monkeypatch):
    monkeypatch.setenv("CANN_SKILLS_API_KEY", "ours")
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private")
    assert run().status == 0
    assert checkout.read(EN) == steps("Run")
    assert len(server.headers_seen) == 2
    assert "Bearer ours" in server.headers_seen[0].values() and "private" not in str(server.headers_seen)


def test_a_rate_limit_is_waited_out(checkout, server, run):
    server.reply = lambda tasks: (429, "{}") if len(server.headers_seen) < 4 else completion(translated(tasks))
    assert (run().status, checkout.read(EN)) == (0, steps("Run"))


def test_a_batch_that_is_cut_off_is_asked_again_in_pieces(checkout, server, run):
    server.reply = lambda tasks: (
        completion(translated(tasks)[:60], "length") if tasks[1:] else completion(translated(tasks))
    )
    assert (run().status, checkout.read(EN)) == (0, steps("Run"))


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ((429, "{}"), "HTTP 429"),
        ((401, '{"error": {"message": "bad key ours"}}'), "HTTP 401"),
        ((200, '{"choices": [{"mess'), "not the JSON"),
        (completion("Sure! Here is your translation."), "not the JSON"),
        (completion('{"translations": [{"id": "1", "text": "Run `other`"}]}'), "`step"),
        (completion(translated([{"id": "1", "text": "运行 `step0`"}]), "content_filter"), "filtered"),
        (completion(translated([{"id": "1", "text": "Build `step0`"}])), "old translation"),
        (completion(translated([{"id": "1", "text": "Sorry, I cannot run `step0`"}])), "apology"),
        (completion('{"translations": [{"id": "1", "text": "Run `step0` 9", "insist": true}]}'), "number 9"),
        (completion(f"<think>{translated([{'id': '1', 'text': '运行 `step0`'}])}"), "not the JSON"),
    ],
    ids=[
        "always busy",
        "wrong key",
        "broken off",
        "chatter",
        "bad answer",
        "filtered",
        "echo",
        "apology",
        "insists",
        "only thoughts",
    ],
)
def test_a_failing_endpoint_leaves_the_tasks_open_and_the_page_alone(checkout, server, run, reply, reason):
    server.reply = lambda tasks: reply
    result = run()
    assert (result.status, len(result.json["tasks"]), checkout.read(EN)) == (1, COUNT, steps("Build"))
    assert reason in result.json["refused"][0]["reason"] and "bad key" not in result.out


def test_a_silent_endpoint_times_out(checkout, server, run):
    server.reply = lambda tasks: (server.over.wait(), completion(""))[1]
    assert "--timeout" in run("--timeout", "0.1").json["refused"][0]["reason"]
    assert checkout.read(EN) == steps("Build")


def test_a_dry_run_sends_nothing(server, run):
    assert (len(run("--dry-run").json["tasks"]), server.headers_seen) == (COUNT, [])


def test_a_dripping_reply_does_not_outlast_the_timeout(checkout, server, run):
    server.drips = True
    assert "--timeout" in run("--timeout", "0.2").json["refused"][0]["reason"]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: f'<think>{{"translations": []}} is a draft {{</think>\n{text}',
        lambda text: f'I could say {{"translations": []}}.</think>{text} Anything else {{?}}',
        lambda text: [{"type": "thinking", "thinking": "{"}, {"type": "text", "text": text}],
    ],
    ids=["thinks first", "thoughts opened in the prompt", "content in parts"],
)
def test_a_reasoning_model_can_translate(checkout, server, run, wrap):
    server.reply = lambda tasks: completion(wrap(translated(tasks)))
    assert (run().status, checkout.read(EN)) == (0, steps("Run"))
    # Such models reject `max_tokens` and `temperature`.
    assert server.requests[0].keys() == {"model", "messages"}


def test_equal_tasks_are_sent_once(checkout, server, run):
    checkout.commit({"zh/a.md": steps("编译"), "en/a.md": steps("Build")})
    checkout.commit({"zh/a.md": steps("运行")})
    assert (run().status, checkout.read("en/a.md"), len(server.requests)) == (0, steps("Run"), 2)
