import json
import logging

import pytest

from bot.server.logs import JsonFormatter, concerning


def logged(message, **extra):
    return JsonFormatter().format(logging.makeLogRecord({"msg": message, "levelname": "INFO", **extra}))


def test_a_line_is_json_and_names_what_it_concerns():
    with concerning(delivery="guid", repository="acme/infra", pull_request=7, commit=None):
        line = logged("two\nlines", seconds=0.5)
    assert "\n" not in line
    expected = {"message": "two\nlines", "delivery": "guid", "repository": "acme/infra", "pull_request": 7}
    assert json.loads(line).items() >= (expected | {"level": "info", "seconds": 0.5}).items()
    assert "commit" not in line
    assert "guid" not in logged("later")


@pytest.mark.parametrize(
    "text",
    [
        "Authorization: token ghs_16C7e42FSECRET.2c69",
        "Bearer eyJhbGciOi.eyJpc3MSECRET.c2ln",
        "-----BEGIN RSA PRIVATE KEY-----\nMIIESECRET\n-----END RSA PRIVATE KEY-----",
        "url='https://storage.test/a.zip?se=1&sig=SECRET'",
        "b'GET /setup?token=SECRET HTTP/1.1'",
        "POST /app-manifests/SECRET/conversions",
    ],
)
def test_a_credential_that_a_library_quotes_is_hidden(text):
    line = logged(text, exc_info=(OSError, OSError(text), None))
    assert "SECRET" not in line
    assert line.count("(hidden)") == 2
