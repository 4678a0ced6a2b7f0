"""Tables, figures, tree drawings and the HTML report."""
