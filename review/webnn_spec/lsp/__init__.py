"""The language server. It only carries `editing` over the protocol."""
