title: When Does My DAG Run?
author: the dagclock project
copyright: "2027"
# Sphinx walks every folder that is not excluded, even one it will read nothing from.
exclude_patterns: [".*", _build, benchmarks, dist, docs, node_modules, src, tests, tools]

execute:
  execute_notebooks: "off" # dagclock.book runs the cells, in the build's own process.
  timeout: 30

html:
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # In place of Jupyter Book's own list, some of which would load scripts from other hosts.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_comments # Adds nothing to a page, but Jupyter Book always sets its option.
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - dagclock.book
    include_patterns: ["book/**"]

    # Where a listing has prompts, only what is typed at them is copied.
    copybutton_prompt_text: '\$ |>>> |\.\.\.(?: |$)'
    copybutton_prompt_is_regexp: true
    copybutton_copy_empty_lines: false
    copybutton_line_continuation_character: \
    copybutton_selector: div.highlight:not(.output *) pre
    linkcheck_ignore: ['http://127\.0\.0\.1:8080'] # The reader's own Airflow, in the lab.
    linkcheck_anchors_ignore: ['^L\d+(-L\d+)?$'] # GitHub adds its line numbers by script.
    linkcheck_retries: 3
    myst_enable_extensions: [colon_fence, deflist]
    myst_heading_anchors: 3
    numfig: false
    html_show_copyright: false
    html_use_index: false
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      search_bar_text: Search this book
      use_fullscreen_button: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
