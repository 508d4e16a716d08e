from webnn_generator.core.sites import Site as Site
