package rig

import (
	"os"
	"path/filepath"

	"github.com/jezek/xgb/xproto"
)

// Copy has a program of its own, xclip, hold content on the clipboard as a target such as "UTF8_STRING". It returns the new owner.
func (d *Display) Copy(target, content string) xproto.Window {
	d.t.Helper()
	file := filepath.Join(TempDir(d.t), "copied")
	Check(d.t, "writing what to copy", os.WriteFile(file, []byte(content), 0o600))
	before := d.ClipboardOwner()
	Start(d.t, d.Command("xclip", "-quiet", "-selection", "clipboard", "-target", target, file))
	Eventually(d.t, "xclip to own the clipboard", func() bool { return d.ClipboardOwner() != before })
	return d.ClipboardOwner()
}

// Paste is what a program gets that pastes the target, or "" if the clipboard has no such thing.
func (d *Display) Paste(target string) string {
	content, _ := Command([]string{d.Env()}, "timeout", "10", "xclip", "-out", "-selection", "clipboard", "-target", target).Output()
	return string(content)
}

// ClipboardOwner is the window that holds the clipboard, or 0.
func (d *Display) ClipboardOwner() xproto.Window {
	d.t.Helper()
	const name = "CLIPBOARD"
	atom, err := xproto.InternAtom(d.Conn, false, uint16(len(name)), name).Reply()
	Check(d.t, "naming the clipboard", err)
	owner, err := xproto.GetSelectionOwner(d.Conn, atom.Atom).Reply()
	Check(d.t, "asking who holds the clipboard", err)
	return owner.Owner
}
