package status

import (
	"crypto/subtle"
	"net/http"
	"strings"
)

const contentPolicy = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard keeps other sites out: Host defeats DNS rebinding, Origin their scripts, and the policy their frames.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Frame-Options", "DENY")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		if origin := r.Header.Get("Origin"); r.Host != s.contact.Address || origin != "" && origin != "http://"+s.contact.Address {
			http.Error(w, "This page answers only at its own address.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// private serves a handler to those who hold the token.
func (s *Server) private(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !ok {
			// The one header that a page can set on a WebSocket.
			token = r.Header.Get("Sec-WebSocket-Protocol")
		}
		if subtle.ConstantTimeCompare([]byte(token), []byte(s.contact.Token)) != 1 {
			return errLocked
		}
		return next(w, r)
	}
}
