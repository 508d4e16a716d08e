# `webnn-spec site` reads this. It adds the generated pages, and leaves out entries whose page is not there.
site_name: webnn-spec
site_description: The W3C Web Neural Network API specification, made executable
copyright: >-
  Includes material derived from the <a href="https://www.w3.org/TR/webnn/">Web Neural Network API</a>.
  Copyright © 2026 <a href="https://www.w3.org/">World Wide Web Consortium</a>, under the
  <a href="https://www.w3.org/copyright/software-license-2023/">W3C Software and Document License</a>.
  Its steps are translated to Python and corrected by errata. The W3C does not endorse this project.

theme:
  name: material
  font: false # the default comes from another host
  logo: assets/icon.svg
  favicon: assets/icon.svg
  features: [content.code.copy, navigation.indexes, navigation.prune, navigation.sections, navigation.tabs, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      toggle: { icon: material/weather-sunny, name: Switch to light }

extra_css: [assets/site.css]
extra_javascript: [assets/names.js, assets/search.js] # the first is generated

plugins:
  - search: { separator: '[\s\-.,:;!?=()\[\]{}"`/|]+' }

markdown_extensions:
  - admonition
  - attr_list
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

validation:
  anchors: warn
  unrecognized_links: warn
  nav: { not_found: ignore } # the playground is no page of MkDocs's

nav:
  - Home: index.md
  - Playground: play/index.html
  - What is wrong: defects.md
  - Guides:
      - Editing the spec: guides/editor.md
      - Reviewing a change: guides/reviewer.md
      - Implementing a browser: guides/implementer.md
      - Writing a framework: guides/framework.md
  - Manual:
      - Write spec text: [editors.md, playground.md, proposals.md, dynamic.md, grammar.md]
      - Review the spec: [check.md, diff.md, prove.md, action.md, errata.md]
      - Rules: rules/*
      - Run WebNN: [python.md, javascript.md, cases.md, numerics.md]
      - Build and test an implementation: [targets.md, suite.md, compare.md, wpt.md]
      - Work on this project: [architecture.md, limits.md, figures.md]
      - More: "*"
  - Operators: operators/*
  - Reference:
      - reference/helpers.md
      - reference/members.md
      - reference/errata.md
      - reference/findings.md
      - reference/disagreements.md
      - reference/pywebnn.md
      - reference/open-values.md
      - reference/python-api.md
