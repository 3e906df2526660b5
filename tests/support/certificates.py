"""A private certificate authority, made for one test."""

import ssl

import trustme


class Certificates:
    def __init__(self, folder):
        self.authority = trustme.CA()
        self.ca, self.client_cert, self.client_key = (str(folder / name) for name in ("ca.pem", "c.pem", "c.key"))
        client = self.authority.issue_cert("tagwright")
        self.authority.cert_pem.write_to_path(self.ca)
        client.cert_chain_pems[0].write_to_path(self.client_cert)
        client.private_key_pem.write_to_path(self.client_key)

    def server(self, name="localhost", demand_client=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.authority.issue_cert(name).configure_cert(context)
        if demand_client:
            self.authority.configure_trust(context)
            context.verify_mode = ssl.CERT_REQUIRED
        return context

    def variables(self, prefix):
        files = {"CA_CERT": self.ca, "CLIENT_CERT": self.client_cert, "CLIENT_KEY": self.client_key}
        return {prefix + name: path for name, path in files.items()}
