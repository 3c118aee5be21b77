"""The other spelling of `analyse`, which the list of commands leaves out."""

from copy import copy

from kifu.cli.commands import analyse

command = copy(analyse.command)
command.name, command.hidden = "analyze", True
