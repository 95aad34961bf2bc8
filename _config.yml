title: When Does My DAG Run?
author: the dagclock project
copyright: "2027"
# Sphinx walks every folder that is not excluded, even one it will read nothing from.
exclude_patterns: [".*", _build, benchmarks, dist, docs, node_modules, src, tests]

execute:
  execute_notebooks: "off" # dagclock.book runs the cells, in the build's own process.
  timeout: 30

parse:
  myst_enable_extensions: [colon_fence, deflist]

html:
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions: [dagclock.book]
  config:
    include_patterns: ["book/**"]
    myst_enable_extensions: [colon_fence, deflist]
    myst_heading_anchors: 3
    html_show_copyright: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
