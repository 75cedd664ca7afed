package relay

import (
	"bytes"
	"context"
	"errors"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"porthole/app/secure"
)

func TestADeadLinkIsNoticedWithinTenSecondsOfItsLastPong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lastPong time.Time
		pongs := 0
		err := keepAlive(t.Context(), func(ctx context.Context) error {
			if pongs++; pongs > 100 {
				<-ctx.Done()
				return ctx.Err()
			}
			time.Sleep(5 * time.Second) // slow is not dead
			lastPong = time.Now()
			return ctx.Err()
		})
		if took := time.Since(lastPong); !errors.Is(err, ErrSilent) || pongs <= 100 || took >= 10*time.Second {
			t.Errorf("got %v after %d pings, %v after the last pong", err, pongs, took)
		}
	})
}

func TestAFullLobbyEvictsTheOldestOfTheMostCrowdedNetwork(t *testing.T) {
	l := newLobby(3)
	var evicted []string
	for _, from := range []string{"192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.2", "192.0.2.3"} {
		l.enter(from, netip.MustParseAddr(from), func() { evicted = append(evicted, from) })
	}
	if want := []string{"2001:db8::1", "2001:db8::2", "192.0.2.1"}; !slices.Equal(evicted, want) {
		t.Errorf("evicted %v, want %v", evicted, want)
	}
}

func TestAttemptsAreForgottenAfterASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, from := rateLimit{perSecond: 1}, netip.MustParseAddr("192.0.2.1")
		got := []bool{r.allow(from, "a"), r.allow(from, "a"), r.allow(from, "b")}
		time.Sleep(time.Second)
		if got = append(got, r.allow(from, "a")); !slices.Equal(got, []bool{true, false, true, true}) {
			t.Errorf("allowed %v", got)
		}
	})
}

func TestARelayWithoutATokenAdmitsNoHost(t *testing.T) {
	s := New(Options{})
	defer s.Close()
	response := httptest.NewRecorder()
	s.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), "GET", "/register?host=a", nil))
	if response.Code != 401 {
		t.Errorf("got %d", response.Code)
	}
}

var targets = map[string]string{ // what is pasted → what Paste makes of it, or a part of the error
	"https://relay.example.com/#relay=abc":                   "https://relay.example.com/#relay=abc",
	"\ufeff \"HTTPS://Relay.Example.com/a/b#RELAY=aBc\"\r\n": "https://relay.example.com/a/b/#relay=aBc",
	"<https://relay.example.com/#relay=ab\n  c>":             "https://relay.example.com/#relay=abc",
	"https://relay.example.com/%23relay=abc":                 "https://relay.example.com/#relay=abc",
	"relay.example.com:8443#relay=a%2Bb+c":                   "https://relay.example.com:8443/#relay=a%2Bb%2Bc",
	"https://relay.example.com/#relay=a%20b/c==":             "https://relay.example.com/#relay=a%20b%2Fc%3D%3D",
	"wss://relay.example.com":                                "https://relay.example.com/",
	"127.0.0.1:8480":                                         "http://127.0.0.1:8480/",
	"ws://[::1]:8480/":                                       "http://[::1]:8480/",
	"https://localhost/":                                     "https://localhost/",
	"":                                                       "looks like https://",
	"abc":                                                    "looks like https://",
	":0:":                                                    "looks like https://",
	"not an address":                                         "looks like https://",
	"https://me:abc@relay.example.com":                       "looks like https://",
	"http://relay.example.com/#relay=abc":                    "needs https://",
	"ftp://relay.example.com":                                "not ftp://",
	"https://relay.example.com/#relay=":                      "missing or damaged",
	"https://relay.example.com/#relay=abc%0A":                "missing or damaged",
	"https://relay.example.com/#1abc":                        "link to a screen",
	"https://relay.example.com/#" + strings.Repeat("a", 10000): "at most 2048",
}

func TestAPastedRelayIsUnderstoodOrTheCauseNamed(t *testing.T) {
	for text, want := range targets {
		target, err := ParseTarget(text)
		switch {
		case err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "abc")):
			t.Errorf("%q: got %v, want %s", text, err, want)
		case err == nil && (target.Paste() != want || strings.Contains(target.String(), "#")):
			t.Errorf("%q: got %s, want %s", text, target.Paste(), want)
		}
	}
}

func FuzzParseTarget(f *testing.F) {
	for text := range targets {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		target, err := ParseTarget(text)
		if err != nil || len(target.Paste()) > maxTargetSize {
			return
		}
		if target.URL.Scheme != "https" && !IsLoopback(target.URL.Hostname()) {
			t.Errorf("%q would send the token in the clear", text)
		}
		if again, err := ParseTarget(target.Paste()); err != nil || again.Token != target.Token {
			t.Errorf("%q became %q, which gives %v", text, target.Paste(), err)
		}
	})
}

func FuzzRelayMessages(f *testing.F) {
	ticket := strings.Repeat("T", ticketSize)
	f.Add(offer{ticket, make([]byte, secure.HelloSize), netip.IPv6Loopback()}.marshal())
	f.Add(offer{ticket, make([]byte, secure.HelloSize), netip.IPv4Unspecified()}.marshal())
	f.Add(append([]byte{kindRefuse}, ticket...))
	f.Add(make([]byte, 64))
	challenge, host := secure.NewChallenge(), secure.NewIdentity()
	f.Fuzz(func(t *testing.T, message []byte) {
		if o, err := parseOffer(message); err == nil && !bytes.Equal(o.marshal(), message) {
			t.Errorf("an offer became %x", o.marshal())
		}
		if ticket, no, err := parseRefusal(message); err == nil && (len(ticket) != ticketSize || no.refused == nil) {
			t.Errorf("a refusal gave %q, %v", ticket, no)
		}
		_, _ = host.Prove(message, "token")
		if challenge.Verify(message, host.HostID(), "token") {
			t.Error("a made-up proof passed")
		}
	})
}

func TestTheLocalViewersEntranceExpires(t *testing.T) {
	s := New(Options{})
	defer s.Close()
	base := &url.URL{Scheme: "http", Host: "localhost", Path: "/"}
	local := Local{Link: secure.Link{Base: base}, Entrance: base.JoinPath("entrance")}
	for age, leads := range map[time.Duration]bool{0: true, entranceLife: false} {
		response := httptest.NewRecorder()
		g := &gateway{Server: s, local: local, began: time.Now().Add(-age)}
		g.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), "GET", local.Entrance.String(), nil))
		if to := response.Header().Get("Location"); (to == local.Link.String()) != leads {
			t.Errorf("after %v it leads to %q", age, to)
		}
	}
}
