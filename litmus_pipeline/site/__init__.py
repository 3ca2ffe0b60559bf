"""The static site: `render.render_site` writes it, from the shared `pages` and each kind's module in `kinds`."""
