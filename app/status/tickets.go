package status

import (
	"crypto/rand"
	"maps"
	"sync"
	"time"
)

const ticketLife = 5 * time.Minute

// tickets stand in for the token in the page's address, which the browser's history keeps and
// which other users can read on the browser's command line. Each works once.
type tickets struct {
	mu    sync.Mutex
	until map[string]time.Time
}

func (t *tickets) issue() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.until == nil {
		t.until = map[string]time.Time{}
	}
	maps.DeleteFunc(t.until, func(_ string, until time.Time) bool { return time.Now().After(until) })
	ticket := rand.Text()
	t.until[ticket] = time.Now().Add(ticketLife)
	return ticket
}

func (t *tickets) redeem(ticket string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer delete(t.until, ticket)
	return time.Now().Before(t.until[ticket])
}
