"""Independence tests: is x independent of y given a set?"""
