from webnn_generator.python.functions import listing as listing
