"""Reversible tree transforms around a dependency parser, scored per construction.

Every command is one call here; `__init__.pyi` lists them. Each is imported when first used.
"""

import sys

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "IPython" in sys.modules:
    from rehang.reports.html.notebook import register

    register()
