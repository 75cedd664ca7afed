package relay

import (
	"context"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"

	"porthole/app/secure"
)

// LocalLink is the address at which a browser finds what ServeLocal serves on l.
func LocalLink(l net.Listener, link secure.Link) secure.Link {
	link.Base = &url.URL{Scheme: "http", Host: l.Addr().String(), Path: "/"}
	return link
}

// ServeLocal serves viewer on l, which must be on loopback, until ctx ends. It passes the page's
// WebSocket on to link's relay, and asks that for nothing else: so no code comes from there.
func ServeLocal(ctx context.Context, l net.Listener, link secure.Link, viewer fs.FS, log *slog.Logger) error {
	local := New(Options{Viewer: viewer, Log: log})
	defer local.Close()
	return serve(ctx, l, &gateway{local, link}, local.lobby, local.log)
}

// gateway is a relay that knows one host, and reaches it through another relay.
type gateway struct {
	*Server
	link secure.Link
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !IsLoopback((&url.URL{Host: r.Host}).Hostname()): // a site that has pointed its own name here
		http.Error(w, "this viewer answers on loopback only", http.StatusForbidden)
	case endpoint(r) != viewPath:
		g.pages.ServeHTTP(w, r)
	case r.URL.Query().Get("host") != g.link.Host.HostID():
		http.Error(w, "this viewer serves another link", http.StatusForbidden)
	case g.enter():
		defer g.running.Done()
		g.pass(w, r)
	}
}

func (g *gateway) pass(w http.ResponseWriter, r *http.Request) {
	far, err := viewerTarget(g.link).dial(r.Context(), viewPath, g.link.Host.HostID(), "")
	if err != nil {
		g.log.Warn("cannot connect", "error", err)
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.abort()
	near, err := upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer near.abort()
	defer near.endWith(r.Context())()
	defer far.endWith(r.Context())()
	g.join(near, far)
}
