package clipboard

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"porthole/pipeline/wake"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// desktop is a Backend in memory. Like Windows', it signals its own writes.
type desktop struct {
	*Shared
	mu      sync.Mutex
	changed chan struct{}
	content Content
	reads   int
	down    bool
}

func (d *desktop) Changed() <-chan struct{} { return d.changed }
func (d *desktop) Close()                   {}

func (d *desktop) Read(context.Context) (Content, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.reads++
	return d.content, nil
}

func (d *desktop) Write(content Content) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.content = content
	wake.Up(d.changed)
	return nil
}

func (d *desktop) copy(texts ...string) {
	for _, text := range texts {
		_ = d.Write(Content{Format: Text, Data: []byte(text)})
		synctest.Wait()
	}
}

// join also returns a check of all that the member has been told.
func (d *desktop) join(t *testing.T) (*Member, func(want string)) {
	var got []string
	m := d.Join(func(content Content, _ error) { got = append(got, string(content.Data)) })
	synctest.Wait()
	return m, func(want string) {
		t.Helper()
		if synctest.Wait(); strings.Join(got, ",") != want {
			t.Errorf("the member was told %q, want %q", got, want)
		}
	}
}

func inBubble(t *testing.T, test func(*testing.T, *desktop)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d := &desktop{changed: make(chan struct{}, 1)}
		d.Shared = New(func() (Backend, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.down {
				return nil, errors.New("no display")
			}
			d.changed = make(chan struct{}, 1)
			return d, nil
		}, slog.Default())
		go func() { _ = d.Run(t.Context()) }()
		test(t, d)
	})
}

func TestOnlyCopiesMadeDuringAMembershipAreReadOrTold(t *testing.T) {
	inBubble(t, func(t *testing.T, d *desktop) {
		d.copy("before")
		m, told := d.join(t)
		d.copy("before", "during")
		m.Leave()
		reads := d.reads
		d.copy("after")
		told("during")
		if d.reads != reads {
			t.Error("the clipboard was read for nobody")
		}
	})
}

func TestEchoesAreSilentButASecondCopyIsNot(t *testing.T) {
	inBubble(t, func(t *testing.T, d *desktop) {
		m, told := d.join(t)
		m.Acted()
		d.copy("a\r\nb", "a\nb", "a\nb\x00")
		time.Sleep(time.Minute)
		d.copy("", "a\nb") // The program exits, and the manager takes over.
		told("a\nb")
		time.Sleep(time.Minute)
		m.Acted()
		d.copy("a\nb", "a\nb")
		told("a\nb,a\nb")
	})
}

func TestAPasteGoesToNoViewer(t *testing.T) {
	inBubble(t, func(t *testing.T, d *desktop) {
		paster, pasterTold := d.join(t)
		other, otherTold := d.join(t)
		paster.Acted()
		if err := paster.Paste(t.Context(), Content{Format: Text, Data: []byte("mine\r\n")}, func() bool { return true }); err != nil {
			t.Fatal(err)
		}
		d.copy("mine\n")
		time.Sleep(time.Minute)
		other.Acted()
		d.copy("mine\n")
		pasterTold("")
		otherTold("")
	})
}

func TestALostDesktopIsOpenedAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, d *desktop) {
		_, told := d.join(t)
		d.down = true
		close(d.changed)
		time.Sleep(time.Minute)
		if d.Fault() == nil {
			t.Error("no fault shows")
		}
		d.mu.Lock()
		d.down = false
		d.mu.Unlock()
		time.Sleep(time.Minute)
		d.copy("again")
		told("again")
		if d.Fault() != nil {
			t.Error("the fault still shows")
		}
	})
}
