"""Reads nova.conf with the real oslo.config, and with nova's own options and parsers."""

import contextlib
import fnmatch
import functools
import tempfile

import nova_options
from oslo_config import cfg
from serve import serve


@contextlib.contextmanager
def loaded(conf, text):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        conf([], default_config_files=[file.name], default_config_dirs=[], use_env=False)
        yield conf


def read_options(text, options):
    conf = cfg.ConfigOpts()
    for section, opt in options:
        conf.register_opt(opt, group=None if section == "DEFAULT" else section)
    values = {}
    with loaded(conf, text):
        for section, opt in options:
            values.setdefault(section, {})[opt.dest] = (conf if section == "DEFAULT" else conf[section])[opt.dest]
    return values


def read_text(text, names):
    """The values of (section, name) pairs, each as a list of strings."""
    return read_options(text, [(section, cfg.MultiStrOpt(name)) for section, name in names])


@functools.cache
def declarations():
    by_name = {}
    for source in nova_options.SOURCES:
        for group, options in source():
            for opt in options:
                by_name.setdefault(opt.dest, []).append((nova_options.section_of(group), opt))
    return by_name


def declaration(section, name):
    return next(
        opt
        for pattern, opt in declarations()[name]
        if fnmatch.fnmatchcase(section, pattern) or pattern == nova_options.AUTH_PLUGIN_SECTION
    )


def read_declared(text, names):
    """The values of (section, name) pairs, in the types that nova and its libraries declare."""
    return read_options(text, [(section, declaration(section, name)) for section, name in names])


serve(read_text, read_declared)
