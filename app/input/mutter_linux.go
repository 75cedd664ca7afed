package input

import (
	"slices"

	"porthole/app/input/x11"
	"porthole/app/input/xkb"
	"porthole/pipeline/wayland"
)

const symShift = 0xffe1

// mutterLevels are the modifiers that mutter adds for each level that it can reach.
var mutterLevels = []x11.Mods{0, x11.Shift, x11.AltGr}

// mutterKeymap foresees what mutter makes of a keysym. It presses the first key that has it in the layout
// now in use, heedless of Caps Lock, and can reach only a key's first three levels.
type mutterKeymap struct {
	conn     *wayland.Conn
	seat     *seatKeymap
	compiled *xkb.Keymap // from source, if that can be read
	source   string
}

func openMutterKeymap() (*mutterKeymap, error) {
	conn, err := wayland.Dial()
	if err != nil {
		return nil, err
	}
	seat, err := watchKeymap(conn)
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &mutterKeymap{conn: conn, seat: seat}, nil
}

// chord returns the keysyms that type a character when pressed together, or none if no keys can be relied on to.
func (m *mutterKeymap) chord(char rune, locked x11.Mods) []x11.Keysym {
	if text := m.seat.text(); text != m.source {
		m.forget()
		m.source = text
		m.compiled, _ = xkb.Compile(text) // without it, every character is left to mutter
	}
	if m.compiled == nil {
		return []x11.Keysym{layoutKeysym(char)}
	}
	return chordFor(m.compiled, char, locked)
}

func (m *mutterKeymap) forget() {
	if m.compiled != nil {
		m.compiled.Close()
	}
}

func (m *mutterKeymap) close() {
	m.conn.Close()
	m.forget()
}

// chordFor cannot know which of the owner's layouts is in use. So it takes the chord that works in
// the most of them, among those that type something else in none.
func chordFor(m *xkb.Keymap, char rune, locked x11.Mods) (best []x11.Keysym) {
	most := 0
	for _, sym := range neighbours(m, char) {
		if works := layoutsTyping(m, char, sym, locked); works > most {
			best, most = []x11.Keysym{sym}, works
		}
		if works := layoutsTyping(m, char, sym, locked|x11.Shift); works > most {
			best, most = []x11.Keysym{symShift, sym}, works
		}
	}
	return best
}

// neighbours returns a character's own keysyms, then the others on its keys.
func neighbours(m *xkb.Keymap, char rune) []x11.Keysym {
	var own, others []x11.Keysym
	for key := range 256 {
		for group := range m.Groups(byte(key)) {
			syms := m.Syms(byte(key), group)
			if at := slices.IndexFunc(syms, func(sym x11.Keysym) bool { return charOf(sym) == char && !onKeypad(sym) }); at >= 0 {
				own, others = append(own, syms[at]), append(others, syms...)
			}
		}
	}
	return append(own, slices.DeleteFunc(others, func(sym x11.Keysym) bool { return sym == 0 })...)
}

// layoutsTyping counts the layouts in which a keysym types the character, or is 0 if it types anything else in one.
func layoutsTyping(m *xkb.Keymap, char rune, sym x11.Keysym, mods x11.Mods) (count int) {
	for group := range m.Layouts() {
		for n := range 256 {
			key := byte(n)
			level := slices.Index(m.Syms(key, group), sym)
			if level < 0 {
				continue
			}
			added := x11.Mods(0)
			if level < len(mutterLevels) {
				added = mutterLevels[level]
			}
			if charOf(m.Gives(key, group, mods|added)) != char {
				return 0
			}
			count++
			break
		}
	}
	return count
}
