package input

import (
	"errors"
	"slices"
	"time"

	"porthole/app/input/x11"
)

// X has no way to type a character that the layout lacks, so spare keys are bound to such characters
// for a while. Programs look a key up in the layout as it is when they get round to the event.
const (
	// settle lets programs hear of a binding before its key is pressed.
	settle = 40 * time.Millisecond
	// linger keeps a binding after its last use, for a busy program to catch up.
	linger = 400 * time.Millisecond
	// giveBackAfter is the quiet time after which the layout is put back as it was.
	giveBackAfter = 2 * time.Second
)

// loan is a borrowed key, with the last use of each of its two levels.
type loan struct {
	x11.Binding
	used [2]time.Time
}

// loans are the keys that one injector has borrowed.
type loans []*loan

func stillBound(k *x11.Keyboard, b x11.Binding) bool { return k.Sym(byte(b.Key), 0, 0) == b.Syms[0] }

// refresh forgets loans that a change of layout has ended, and adds the keys that are spare.
func (ls *loans) refresh(k *x11.Keyboard) {
	*ls = slices.DeleteFunc(*ls, func(l *loan) bool { return l.Syms[0] == 0 || !stillBound(k, l.Binding) })
	// Keycode 8 is the kernel's "no key", which some toolkits drop.
	for key := uint32(9); key < 256; key++ {
		if k.Groups(byte(key)) == 0 {
			*ls = append(*ls, &loan{Binding: x11.Binding{Key: key}})
		}
	}
}

// touch notes a use of a character, and reports whether it is on a borrowed key.
func (ls loans) touch(char rune, when time.Time) bool {
	for _, l := range ls {
		if level := slices.Index(l.Syms[:], keysymOf(char)); level >= 0 {
			l.used[level] = when
			return true
		}
	}
	return false
}

// oldest returns the level that has been unused for longest, first levels before second ones.
func (ls loans) oldest() (oldest *loan, level int) {
	for i := range 2 {
		for _, l := range ls {
			if oldest == nil || l.used[i].Before(oldest.used[level]) {
				oldest, level = l, i
			}
		}
	}
	return oldest, level
}

// binder changes a layout. It is told all bindings first, and then each that is new.
type binder interface {
	NoteBindings([]x11.Binding)
	Bind(x11.Binding)
}

// borrow queues bindings for as much of text as it can, and answers as injector.Prepare does.
func (ls *loans) borrow(c binder, k *x11.Keyboard, text []rune) (ready int, wait time.Duration, err error) {
	ls.refresh(k)
	now := time.Now()
	changed := map[byte]*loan{}
	for ; ready < len(text); ready++ {
		char := text[ready]
		if ls.touch(char, now) {
			continue
		}
		// k does not know of this round's bindings, which may have displaced the character.
		if s, found := findChar(k, char, 0); found && changed[s.key] == nil {
			continue
		}
		l, level := ls.oldest()
		if l == nil {
			return 0, 0, errors.New("the keyboard layout has no spare key for a character that it lacks")
		}
		if free := l.used[level].Add(linger); free.After(now) {
			if ready > 0 {
				break
			}
			// A little longer than needed frees a whole batch, not one key at a time.
			return 0, free.Sub(now) + settle, nil
		}
		if l.Syms[0] == 0 {
			l.Syms[1] = keysymOf(char) // a lone letter would be given a capital by the server
		}
		l.Syms[level], l.used[level], changed[byte(l.Key)] = keysymOf(char), now, l
	}
	if len(changed) == 0 {
		return ready, 0, nil
	}
	c.NoteBindings(ls.bindings())
	for _, l := range changed {
		c.Bind(l.Binding)
	}
	return ready, settle, nil
}

func (ls loans) bindings() (bound []x11.Binding) {
	for _, l := range ls {
		if l.Syms[0] != 0 {
			bound = append(bound, l.Binding)
		}
	}
	return bound
}

// giveBack queues making borrowed keys spare again, except those that a new layout has taken since.
func giveBack(c *x11.Conn, device uint16, bound []x11.Binding) error {
	if len(bound) == 0 {
		return nil
	}
	k, err := c.Keyboard(device)
	if err != nil {
		return err
	}
	for _, b := range bound {
		if stillBound(k, b) {
			c.Bind(x11.Binding{Key: b.Key})
		}
	}
	c.NoteBindings(nil)
	return nil
}
