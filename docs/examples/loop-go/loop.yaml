name: shop
repo:
  url: https://github.com/example/shop.git
sources:
  - type: github
prompts:
  ci: prompts/ci.md
pr:
  title: "{{ .Item.Title | trunc 60 }} (#{{ .Item.NativeID }})"
