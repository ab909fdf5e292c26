"""What to do about a handler's certificate that was refused."""

import ssl

# OpenSSL's X509_V_ERR codes, which Python does not name.
_UNKNOWN_ISSUER = (2, 18, 19, 20, 21)
_BREAKS_STRICT_RULES = range(78, 95)


def explain(error: ssl.SSLCertVerificationError) -> str:
    """Fit for a run to show: the reason is OpenSSL's own text, with nothing of the certificate."""
    if error.verify_code in _UNKNOWN_ISSUER:
        remedy = (
            "If a private CA signed it, add that CA to the file that SSL_CERT_FILE names on the "
            "Foliot server, and restart. Otherwise have the handler send its whole chain"
        )
    elif error.verify_code in _BREAKS_STRICT_RULES:
        remedy = (
            "Python 3.13 and later check certificates strictly. Issue the CA's again with "
            "basicConstraints=critical,CA:TRUE and keyUsage=critical,keyCertSign, and the "
            "handler's with subjectAltName and authorityKeyIdentifier"
        )
    else:
        remedy = "Give the handler one that is in date, with its URL's host in subjectAltName"
    reason = error.verify_message.rstrip(".")
    return (
        f"handler's certificate was refused: {reason}. {remedy} (see docs/recipes/private-cas.md)."
    )
