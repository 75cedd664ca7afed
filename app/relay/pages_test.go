package relay_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"porthole/app/relay"
	"porthole/app/secure"
	"porthole/build/relayrig"
	"porthole/build/rig"
)

func get(t *testing.T, handler http.Handler, path, etag string) *httptest.ResponseRecorder {
	t.Helper()
	request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header.Set("If-None-Match", etag)
	handler.ServeHTTP(response, request)
	return response
}

func TestTheViewerIsServedUnderAnyPathAndCannotBeFramed(t *testing.T) {
	r := startRelay(t, relay.Options{Viewer: fstest.MapFS{
		"index.html": {Data: []byte("page")}, "a.js": {Data: []byte("top")}, "secure/a.js": {Data: []byte("inner")},
	}})
	for path, want := range map[string]string{
		"/": "page", "/x/y/": "page", "/x/index.html": "page", "//a.js": "top", "/x/y/secure/a.js": "inner", "/x/healthz": "ok", "/../server.go": "404",
		"/view/": "page", strings.Repeat("/x", 300): "the path is too long",
	} {
		if got := get(t, r, path, "").Body.String(); !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %q, want %q", path, got, want)
		}
	}
	if got := get(t, r, "/x/y", "").Header().Get("Location"); got != "./y/" {
		t.Errorf("a folder without its slash leads to %q", got)
	}
	header := get(t, r, "/", "").Header()
	if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") ||
		!strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	if code := get(t, r, "/", header.Get("ETag")).Code; code != http.StatusNotModified {
		t.Errorf("an unchanged page gave %d", code)
	}
}

func TestTheLocalViewerTakesNoCodeFromTheRelay(t *testing.T) {
	// Self-signed, as a host's own address on its network is.
	r := startRelay(t, relay.Options{Viewer: fstest.MapFS{"index.html": {Data: []byte("theirs")}, "more.js": {}}}, relayrig.LoopbackCertificate(t))
	host := relayrig.StartHost(t, r.Target, relayrig.Echo)
	links := make(chan secure.Link, 1)
	serveUntilCleanup(t, func(ctx context.Context, l net.Listener) error {
		links <- relay.LocalLink(l, host.Link)
		return relay.ServeLocal(ctx, l, host.Link, fstest.MapFS{"index.html": {Data: []byte("ours")}}, nil)
	})
	local := <-links
	for _, c := range []struct{ path, host, want string }{
		{"", "", "ours"}, {"more.js", "", "404"}, {"register?host=x", "", "ours"},
		{"view?host=other", "", "another link"}, {"", "rebound.example.com", "loopback only"},
	} {
		if got := relayrig.Fetch(t, local.Base.String()+c.path, c.host); !strings.Contains(got, c.want) {
			t.Errorf("%+v gave %q", c, got)
		}
	}
	relayrig.CheckEcho(t, local)
	wantRefusal(t, secure.Link{Base: local.Base, Host: local.Host, Secret: secure.NewSecret()}, relay.ErrRefused)
	host.Listener.Close()
	rig.Eventually(t, "the host to leave", func() bool { return r.Stats().Hosts == 0 })
	wantRefusal(t, local, relay.ErrOffline)
}
