"""The explorer's HTML. All of it goes through `html.tag`, which escapes text."""
