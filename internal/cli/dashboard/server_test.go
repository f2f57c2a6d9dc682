package dashboard

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyThePagesOwnOriginWithTheTokenGetsIn(t *testing.T) {
	keys := newKeys()
	handler := newHandler(keys, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), nil)
	const own = "http://127.0.0.1:8467"
	for _, one := range []struct {
		method, url, origin, key string
		want                     int
	}{
		{"GET", own + "/", "", "", 200},
		{"GET", own + "/api/view", "", keys.token, 200},
		{"GET", "http://localhost:9000/api/view", "http://localhost:9000", keys.token, 200},
		{"GET", own + "/api/view", "", "", 401},
		{"GET", own + "/api/view?token=" + keys.token, "", "", 401},
		{"GET", own + "/api/view", "", newKeys().token, 401},
		{"GET", own + "/api/view", "", keys.ticket, 401},
		{"POST", own + "/api/action", own, "", 401},
		{"POST", own + "/api/plan", own, "", 401},
		{"POST", own + "/api/rights", own, "", 401},
		{"POST", own + "/api/action", own, keys.token, 400},
		{"POST", own + "/api/action", "http://127.0.0.1:9000", keys.token, 403},
		{"POST", own + "/api/action", "null", keys.token, 403},
		{"GET", "http://rebound.example:8467/api/view", "", keys.token, 403},
		{"GET", "http://localhost.example:8467/", "", "", 403},
		{"POST", own + "/api/sign-in", own, "", 401},
		{"POST", own + "/api/sign-in", own, keys.ticket, 200},
		{"POST", own + "/api/sign-in", own, keys.ticket, 401},
		{"POST", own + "/api/sign-in", own, keys.token, 200},
	} {
		request, response := httptest.NewRequestWithContext(t.Context(), one.method, one.url, nil), httptest.NewRecorder()
		request.Header.Set("Origin", one.origin)
		request.Header.Set("Authorization", "Bearer "+one.key)
		handler.ServeHTTP(response, request)
		if response.Code != one.want || response.Header().Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%+v got %d, with the headers %v", one, response.Code, response.Header())
		}
		signedIn := strings.HasSuffix(one.url, "sign-in") && one.want == 200
		if strings.Contains(response.Body.String(), keys.token) != signedIn {
			t.Errorf("%+v got %q", one, response.Body)
		}
	}
}

func TestEveryFileThatThePageAsksForIsEmbedded(t *testing.T) {
	names, _ := fs.Glob(assets, "assets/*")
	asks, found := regexp.MustCompile(`(?:from "\./|(?:src|href)="|url\()([^")]+)`), 0
	for _, name := range names {
		text, _ := assets.ReadFile(name)
		for _, match := range asks.FindAllSubmatch(text, -1) {
			found++
			if _, err := assets.ReadFile("assets/" + string(match[1])); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
	if found < len(names) {
		t.Errorf("%d files ask for only %d", len(names), found)
	}
}
