package agent

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"porthole/app/messages"
	"porthole/app/secure"
	"porthole/app/session"
)

const (
	maxLinks    = 50 // a handshake tries every link's secret
	maxLinkName = 60
	maxLifetime = 10 * 366 * 24 * time.Hour
	serveLinkID = "serve"
)

// Terms are what a link grants.
type Terms struct {
	Name       string `json:"name"`
	Control    bool   `json:"control"`
	Unattended bool   `json:"unattended"` // its viewers come in without approval
	SingleUse  bool   `json:"singleUse"`
	// Only the viewer in control has the clipboard and files.
	Clipboard bool `json:"clipboard"`
	Files     bool `json:"files"`
	Sound     bool `json:"sound"`
}

// withExtras gives the clipboard, files and sound to terms that may control: whoever can type can get at all three anyway.
func (t Terms) withExtras() Terms {
	t.Clipboard, t.Files, t.Sound = t.Control, t.Control, t.Control
	return t
}

type link struct {
	Terms
	ID      string        `json:"id"`
	Secret  secure.Secret `json:"secret"`
	Expires time.Time     `json:"expires,omitzero"`
	Used    bool          `json:"used,omitempty"` // a single-use link has let its viewer in
}

func (s *state) newLink(terms Terms) link {
	s.LastLink++
	return link{Terms: terms, ID: strconv.Itoa(s.LastLink), Secret: secure.NewSecret()}
}

// everydayLink may control, because "Allow control" is the switch that a newcomer will look for.
func (s *state) everydayLink() link {
	return s.newLink(Terms{Name: messages.Say("link.default"), Control: true}.withExtras())
}

// links returns copies of the links that this run accepts. The first is the one to show and copy.
func (a *Agent) links() []link {
	var first []link
	if a.Serve != nil {
		first = []link{{
			Terms:  Terms{Name: messages.Say("link.serve"), Control: a.Serve.Control, Unattended: a.Serve.Unattended}.withExtras(),
			ID:     serveLinkID,
			Secret: a.stored.ServeSecrets[a.Serve.flags()],
		}}
	}
	return append(first, a.stored.Links...)
}

func (a *Agent) createLink(terms Terms, seconds int64) (LinkStatus, error) {
	terms.Name = strings.TrimSpace(terms.Name)
	switch {
	case utf8.RuneCountInString(terms.Name) > maxLinkName || messages.Printable(terms.Name) != terms.Name:
		return LinkStatus{}, messages.Error("error.link.name", "limit", maxLinkName)
	case seconds < 0 || seconds > int64(maxLifetime/time.Second):
		return LinkStatus{}, messages.Error("error.link.expiry")
	case !terms.Control && (terms.Clipboard || terms.Files):
		return LinkStatus{}, messages.Error("error.link.extras")
	case len(a.stored.Links) >= maxLinks:
		return LinkStatus{}, messages.Error("error.link.count", "limit", maxLinks)
	}
	made := a.stored.newLink(terms)
	if made.Name == "" {
		made.Name = messages.Say("link.unnamed", "id", made.ID)
	}
	if seconds > 0 {
		made.Expires = now().Add(time.Duration(seconds) * time.Second)
	}
	a.stored.Links = append(a.stored.Links, made)
	a.edits++
	a.note("event.link.created", "link", made.Name)
	return a.linkStatus(made), nil
}

// revokeLink finds a link by its id, or else by its name.
func (a *Agent) revokeLink(wanted string) error {
	wanted = strings.TrimSpace(wanted)
	found := slices.DeleteFunc(a.links(), func(l link) bool { return l.ID != wanted })
	if len(found) == 0 {
		found = slices.DeleteFunc(a.links(), func(l link) bool { return !strings.EqualFold(l.Name, wanted) })
	}
	switch len(found) {
	case 0:
		return messages.Error("error.link", "link", messages.Printable(wanted))
	case 1:
		a.note("event.link.revoked", "link", found[0].Name)
		a.dropLink(found[0].ID, session.Revoked)
		return nil
	}
	return messages.Error("error.link.ambiguous", "link", messages.Printable(wanted))
}

// dropLink ends a link and its sessions. The links that Porthole made itself get a successor.
func (a *Agent) dropLink(id string, reason session.Reason) {
	a.dismissWhere(func(v *viewer) bool { return v.link.ID == id }, reason)
	delete(a.pestering, id)
	delete(a.barredUntil, id)
	switch id {
	case serveLinkID:
		a.stored.ServeSecrets[a.Serve.flags()] = secure.NewSecret()
	case a.stored.Links[0].ID:
		a.stored.Links[0] = a.stored.everydayLink()
	default:
		a.stored.Links = slices.DeleteFunc(a.stored.Links, func(l link) bool { return l.ID == id })
	}
	a.edits++
}

// spend uses up a single-use link, and turns away the others who were waiting with it.
func (a *Agent) spend(id string) {
	at := slices.IndexFunc(a.stored.Links, func(l link) bool { return l.ID == id })
	a.stored.Links[at].Used = true
	a.edits++
	a.dismissWhere(func(v *viewer) bool { return v.link.ID == id && v.waiting }, session.Used)
}
