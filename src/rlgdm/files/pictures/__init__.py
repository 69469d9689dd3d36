"""Pictures of a view. `style` and `layout` serve the HTML report too, and load no Matplotlib."""
