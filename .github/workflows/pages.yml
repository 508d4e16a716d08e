name: Pages

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - id: pages
        uses: actions/configure-pages@v5
      - name: Build the site from the pinned commit, so that it shows the spec's own sentences
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: |
          pin=$(python3 -c 'import tomllib; print("{repository}/{commit}".format(**tomllib.load(open("spec/pin.toml", "rb"))))')
          uv run --locked --no-dev --extra site --extra js \
            webnn-spec site "https://raw.githubusercontent.com/$pin/index.bs" --out out/site --url "$SITE_URL"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: out/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
