package agent

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"

	"porthole/app/config"
	"porthole/app/secure"
	"porthole/app/session"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fixture is an agent that decides but does not listen, capture or inject.
type fixture struct {
	*Agent
	t *testing.T
}

func newFixture(t *testing.T, folder config.Folder, serve *Serve) fixture {
	t.Helper()
	a, err := New(Options{Folder: folder, Settings: config.Defaults(), Serve: serve, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	a.reach.embedded = chosenRelay{"http://127.0.0.1:7467/", "token"}
	return fixture{a, t}
}

// inBubble runs a test against a fresh agent whose clock is the test's.
func inBubble(t *testing.T, test func(*testing.T, fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, config.Folder(t.TempDir()), nil)
		f.start(f.keepTime)
		test(t, f)
	})
}

// start runs a part of the agent until the test ends, or until stop is called.
func (f fixture) start(part func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() { part(ctx) })
	f.t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

func (f fixture) do(action Action) LinkStatus {
	f.t.Helper()
	created, err := f.Do(action)
	if err != nil {
		f.t.Fatalf("%+v: %v", action, err)
	}
	return created
}

func (f fixture) newLink(terms Terms) LinkStatus {
	f.t.Helper()
	return f.do(Action{Name: CreateLink, Terms: terms})
}

func (f fixture) everyday() LinkStatus { return f.Status().Links[0] }

// visit brings a viewer who has finished the handshake.
func (f fixture) visit(with LinkStatus, tab string) *fakeGuest {
	f.t.Helper()
	parsed, err := secure.ParseLink(with.URL)
	if err != nil {
		f.t.Fatal(err)
	}
	g := &fakeGuest{info: session.Info{Browser: "Firefox", System: "Linux", Tab: tab}, state: "waiting"}
	f.change(func() { f.arrive(g, parsed.Secret, "127.0.0.9") })
	return g
}

func (f fixture) lose(g *fakeGuest) { f.change(func() { f.depart(g) }) }

// told is what a viewer has been told: waiting, viewing, controlling, or why it ended.
func (f fixture) told(g *fakeGuest) (state session.Reason) {
	f.look(func() { state = g.state })
	return state
}

func (f fixture) expect(g *fakeGuest, want session.Reason) {
	f.t.Helper()
	if got := f.told(g); got != want {
		f.t.Errorf("viewer %q is %s, want %s", g.info.Tab, got, want)
	}
}

// fakeGuest is guarded by the agent's lock.
type fakeGuest struct {
	info        session.Info
	state       session.Reason
	permissions session.Permissions
}

func (g *fakeGuest) Admit(p session.Permissions) { g.SetPermissions(p) }
func (g *fakeGuest) End(reason session.Reason)   { g.state = reason }
func (g *fakeGuest) Info() session.Info          { return g.info }

func (g *fakeGuest) SetPermissions(p session.Permissions) {
	g.permissions = p
	g.state = choose[session.Reason](p.Control, "controlling", "viewing")
}
