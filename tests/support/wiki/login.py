"""Logging in with a bot password, and what a private wiki does without it."""

from itertools import count

from .errors import Refusal, require

SESSION_COOKIE = "wiki_session"
LOGIN_COOKIE = "wiki_BPsession"
DELETED = "deleted"

WRONG_PASSWORD = "Incorrect username or password entered. Please try again."
WRONG_SESSION = "Unable to continue login. Your session most likely timed out."
LOGGED_OUT = "You are no longer logged in, so the action could not be completed."


class Sessions:
    def __init__(self):
        self._live = set()
        self._numbers = count(1)

    def __contains__(self, session):
        return session in self._live

    def start(self):
        session = f"session-{next(self._numbers)}"
        self._live.add(session)
        return session

    def drop(self):
        self._live.clear()


class Visit:
    """One request's dealings with the sessions."""

    def __init__(self, sessions, request):
        self._sessions = sessions
        self._method = request.method
        self._session = request.cookies.get(SESSION_COOKIE)
        self._new_cookies = {}
        login = request.cookies.get(LOGIN_COOKIE, DELETED)
        self._logged_in = login in sessions
        lost_login = login != DELETED and not self._logged_in
        lost_session = self._session and self._session not in sessions
        if lost_login:
            self._new_cookies[LOGIN_COOKIE] = DELETED
        if lost_login or lost_session:
            self._start_session()

    def _start_session(self):
        self._session = self._new_cookies[SESSION_COOKIE] = self._sessions.start()

    def _token(self):
        return f"token-of-{self._session}+\\"

    def check_assertion(self, parameters):
        if "assert" not in parameters:
            return
        require(parameters["assert"] == "user", "any assertion but user")
        if not self._logged_in:
            raise Refusal(code="assertuserfailed", info=LOGGED_OUT)

    def check_permission(self):
        if not self._logged_in:
            raise Refusal(code="readapidenied", info="You need read permission to use this module.")

    def give_token(self, parameters):
        require(parameters.get("type") == "login", "any token but that for a login")
        if not self._session:
            self._start_session()
        return {"batchcomplete": True, "query": {"tokens": {"logintoken": self._token()}}}

    def log_in(self, parameters, account):
        if self._method != "POST":
            raise Refusal(code="mustbeposted", info='The "login" module requires a POST request.')
        if not self._session or parameters.get("lgtoken") != self._token():
            return {"login": {"result": "Failed", "reason": WRONG_SESSION}}
        if (parameters.get("lgname"), parameters.get("lgpassword")) != account:
            return {"login": {"result": "Failed", "reason": WRONG_PASSWORD}}
        self._new_cookies[LOGIN_COOKIE] = self._sessions.start()
        user = parameters["lgname"].partition("@")[0]
        return {"login": {"result": "Success", "lguserid": 1, "lgusername": user}}

    def set_cookies(self, response):
        for name, value in self._new_cookies.items():
            response.set_cookie(name, value, max_age=0 if value == DELETED else None, httponly=True)
