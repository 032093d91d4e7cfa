"""What a notebook shows. It is plain HTML and SVG, so there is nothing more to install."""
