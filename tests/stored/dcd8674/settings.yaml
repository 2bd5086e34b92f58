version: 1
translation:
  pairs:
    - {zh: 说明.md, en: About us.md}
  reverse: [api/en]
  exclude: ["**/generated_*.md"]
check:
  disable: [heading-level]
  exclude: [third_party]
  overrides:
    - paths: [CHANGELOG.md]
      disable: [term]
  repository_urls: [https://git.example.com/team/ops]
glossary:
  disable: [AICore]
  terms:
    - right: 核函数
      wrong: [合函数]
      reason: a kernel is a 核函数
      unless: ["(组|复)~"]
      fix: true
    - right: 分块
      wrong: [分快]
      reason: a typo
      only: ["~大小"]
      fix: true
      no_fix: ["旧的~"]
    - right: CopyTile
      wrong: [CopyTlie]
      reason: a typo
      in_code: true
  translations:
    - {zh: 搬运, en: haul}
