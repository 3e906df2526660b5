"""Questions to a language model behind an OpenAI-compatible chat endpoint that the user names."""

import contextlib
import json
import os
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from tagwright import locations
from tagwright.errors import TagwrightError
from tagwright.tagging.digests import value_digest

KEY_VARIABLE = "TAGWRIGHT_TEACHER_KEY"
RETRIES = 5
# The waits between tries double from this, unless the endpoint sends Retry-After.
BACKOFF_SECONDS = 1.0
CONNECT_SECONDS, ANSWER_SECONDS = 10, 300
BUSY = (408, 429, 500, 502, 503, 504, 529)
# These say that one prompt is at fault: it is too long, or a content filter stopped it.
REFUSED = (400, 413, 422)
MOST_REFUSED_AT_FIRST = 10

_THINKING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)


class Chat:
    """`url` is the endpoint's base, such as http://localhost:8080/v1. Its key, if it needs one, is in KEY_VARIABLE."""

    def __init__(self, url: str, model: str, concurrency: int = 4) -> None:
        try:
            parts = urlsplit(url.strip())
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise TagwrightError("The chat endpoint must be an http or https URL, such as http://localhost:8080/v1.")
        if parts.username or parts.password:
            raise TagwrightError(f"The chat endpoint's URL holds a secret. Take it out, and set {KEY_VARIABLE}.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        parts = parts._replace(path=f"{path}/chat/completions", fragment="")
        self._url, self.shown = parts.geturl(), parts._replace(query="").geturl()
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise TagwrightError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._secrets = [secret for secret in (self._key, parts.query) if secret]
        self.model, self.concurrency = model, concurrency
        # Set once the endpoint has shown that it takes no settings besides the model and the messages.
        self._plain = False
        self._refusal = ""

    def ask(
        self,
        prompts: Sequence[str],
        progress: Callable[[int, int], None] = lambda done, total: None,
        most_tokens: int = 64,
        schema: dict[str, Any] | None = None,
    ) -> list[str | None]:
        """The answer to each prompt, or None where the endpoint refused it.

        Answers are kept in the cache folder as they come, so a run that was stopped asks only for the rest. A JSON
        `schema` is a request that not every endpoint honours: check the answers.
        """
        settings: dict[str, Any] = {"temperature": 0, "max_tokens": most_tokens}
        if schema:
            form = {"name": "answer", "strict": True, "schema": schema}
            settings["response_format"] = {"type": "json_schema", "json_schema": form}
        keys = [value_digest([prompt, settings]) for prompt in prompts]
        kept = _KeptAnswers(value_digest([self.shown, self.model]))
        waiting = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if key not in kept.answers}

        def ask_one(key: str) -> bool:
            if (answer := self._answer(session, waiting[key], settings)) is not None:
                kept.add(key, answer)
            return answer is not None

        answered = len(waiting) < len(set(keys))
        with self._session() as session, ThreadPoolExecutor(self.concurrency) as pool:
            try:
                for done, asked in enumerate(as_completed([pool.submit(ask_one, key) for key in waiting]), 1):
                    answered |= asked.result()
                    if not answered and done >= min(MOST_REFUSED_AT_FIRST, len(waiting)):
                        raise self._error(f"refuses every question: {self._refusal}", "Check the model's name.")
                    progress(len(keys) - len(waiting) + done, len(keys))
            finally:
                pool.shutdown(cancel_futures=True)
        return [kept.answers.get(key) for key in keys]

    def _session(self) -> requests.Session:
        retry = Retry(
            RETRIES, allowed_methods=None, status_forcelist=BUSY, backoff_factor=BACKOFF_SECONDS, raise_on_status=False
        )
        session = requests.Session()
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(pool_maxsize=self.concurrency, max_retries=retry))
        # With an `auth`, requests sends nothing from ~/.netrc.
        session.auth = self._signed
        return session

    def _signed(self, request: Any) -> Any:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _answer(self, session: requests.Session, prompt: str, settings: dict[str, Any]) -> str | None:
        """Some models take no settings, and those that think first need more tokens. They are asked again without."""
        question = {"model": self.model, "messages": [{"role": "user", "content": prompt}]}
        if not self._plain and (answer := self._post(session, question | settings)):
            return answer
        if answer := self._post(session, question):
            self._plain = True
        return answer

    def _post(self, session: requests.Session, body: dict[str, Any]) -> str | None:
        try:
            # A redirect would take the text to a place that the user did not name.
            reply = session.post(self._url, json=body, timeout=(CONNECT_SECONDS, ANSWER_SECONDS), allow_redirects=False)
        except requests.RequestException as error:
            cause = getattr(error.args[0], "reason", error) if error.args else error
            raise self._error(f"cannot be reached: {cause}", "Run the command again to go on.") from None
        said = f"{reply.status_code} {' '.join(self._scrubbed(reply.text).split()):.200}"
        if reply.status_code in REFUSED:
            self._refusal = said
            return None
        if reply.status_code in (401, 403):
            # Such a reply often quotes a part of the key.
            raise self._error(f"answered {reply.status_code}", f"Put its key in {KEY_VARIABLE}.")
        if reply.status_code in BUSY:
            raise self._error(f"answered {said}", "Run the command again to go on.")
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if reply.status_code == 200:
                return _THINKING.sub("", self._scrubbed(reply.json()["choices"][0]["message"]["content"] or "")).strip()
        raise self._error(f"gave no chat completion: {said}", "Check the URL and the model's name.")

    def _scrubbed(self, text: Any) -> str:
        scrubbed = str(text)
        for secret in self._secrets:
            # A local server's key can be a placeholder, such as "none", which an answer may hold by chance.
            scrubbed = scrubbed.replace(secret, "***") if len(secret) >= 8 else scrubbed
        return scrubbed

    def _error(self, what: str, advice: str) -> TagwrightError:
        return TagwrightError(self._scrubbed(f"The chat endpoint {self.shown} {what.rstrip('. ')}. {advice}"))


class _KeptAnswers:
    """One endpoint's answers on disk, by the hash of the question. The questions themselves are not kept."""

    def __init__(self, name: str) -> None:
        self.path, self.lock = locations.cache("chat") / f"{name}.jsonl", threading.Lock()
        self.path.touch(0o600)
        self.answers: dict[str, str] = {}
        for line in self.path.read_bytes().splitlines():
            with contextlib.suppress(ValueError, TypeError):  # A run that was killed can leave half a line.
                self.answers.update([json.loads(line)])

    def add(self, key: str, answer: str) -> None:
        with self.lock, self.path.open("a", encoding="ascii") as file:
            self.answers[key] = answer
            file.write(f"\n{json.dumps([key, answer])}")
