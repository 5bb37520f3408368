"""Each outcome as tables, figures and sentences, which `effects` puts together."""
