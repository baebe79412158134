"""The API for a project's own hook handlers. It needs nothing but the standard library."""

from .core import FrontController, Handler, HookResult

# The release of the Python daemon whose API this package offers.
__version__ = "3.8.2"
__all__ = ["FrontController", "Handler", "HookResult", "__version__"]
