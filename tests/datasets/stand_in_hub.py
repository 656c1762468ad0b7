"""The part of the Hugging Face hub that serves files, on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


def _entries(files):
    folders = {name.rpartition("/")[0] for name in files} - {""}
    return [{"type": "directory", "path": name, "oid": "0" * 40} for name in sorted(folders)] + [
        {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
        for name, data in files.items()
    ]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        query = parse_qs(address.query) | parse_qs(body)
        status, data, headers = self.server.answer(unquote(address.path), query)
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_HEAD = do_POST = do_GET

    def log_message(self, *arguments):
        pass


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.heads, self.commits, self.served = {}, {}, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def push(self, repository, files):
        commit = hashlib.sha1(repr((repository, files)).encode()).hexdigest()
        self.heads[repository], self.commits[commit] = commit, files
        return commit

    def answer(self, path, query):
        owner, name, *rest = re.sub("^(/api)?(/datasets|/models)?", "", path).strip("/").split("/")
        if (repository := f"{owner}/{name}") not in self.heads:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        verb, revision, *inner = rest or ["revision", "main"]
        commit = self.heads[repository] if revision == "main" else revision
        if commit not in self.commits:
            return 404, {}, {"X-Error-Code": "RevisionNotFound"}
        files, inner, headers = self.commits[commit], "/".join(inner), {"X-Repo-Commit": commit}
        if verb == "revision":
            siblings = [{"rfilename": name} for name in files]
            return 200, {"id": repository, "sha": commit, "siblings": siblings}, headers
        if verb == "paths-info":
            return 200, [it for it in _entries(files) if it["path"] in query["paths"]], headers
        if verb == "resolve" and inner in files:
            self.served.append(f"{repository}/{inner}")
            return 200, files[inner], headers | {"ETag": hashlib.sha1(files[inner]).hexdigest()}
        deep = query.get("recursive", [""])[0].lower() == "true" and not inner
        below = [it for it in _entries(files) if deep or it["path"].rpartition("/")[0] == inner]
        if verb == "tree" and below:
            return 200, below, headers
        return 404, {}, headers | {"X-Error-Code": "EntryNotFound"}
