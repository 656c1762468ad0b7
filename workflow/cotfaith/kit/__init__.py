"""What studies are made of: Study, Scope, cells, views, curves and raters."""
