translation:
  reverse: [README.md, "docs/*.md"]
  exclude: [skills]
