package agent

import (
	"context"
	"os"
	"sync"
	"time"

	"porthole/app/relay"
	"porthole/app/secure"
	"porthole/app/session"
)

// introductionTime is how long a viewer has, after the handshake, to say who they are.
const introductionTime = 15 * time.Second

// receive takes one viewer from the handshake to the end of the session.
func (a *Agent) receive(ctx context.Context, stream *relay.Stream) {
	var secrets []secure.Secret
	a.look(func() {
		for _, l := range a.links() {
			secrets = append(secrets, l.Secret)
		}
	})
	channel, secret, err := secure.Accept(ctx, stream, a.stored.Identity, secrets)
	if err != nil {
		a.Log.Debug("handshake failed", "from", stream.RemoteAddr(), "error", err)
		return
	}
	defer channel.Close()

	name, _ := os.Hostname() // It only titles the viewer's page.
	visit := session.New(session.Options{
		Channel: channel, Pipeline: a.pipeline, Gate: a.gate, Log: a.Log, HostName: name,
		Clipboard: a.clipboard, Sound: a.sound, Files: a.files, Name: describe,
	})
	running, hangUp := context.WithCancel(ctx)
	defer hangUp()
	var run sync.WaitGroup
	run.Go(func() {
		defer hangUp()
		a.Log.Debug("session ended", "from", stream.RemoteAddr(), "cause", visit.Run(running))
	})
	select {
	case <-visit.Greeted():
		a.change(func() { a.arrive(visit, secret, stream.RemoteAddr()) })
	case <-time.After(introductionTime):
		hangUp()
	case <-running.Done():
	}
	run.Wait()
	a.change(func() { a.depart(visit) })
}
