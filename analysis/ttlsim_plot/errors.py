"""Failures that the user can act on, each with its exit status."""


class Failure(Exception):
    status = 1


class BadInput(Failure):
    status = 2
