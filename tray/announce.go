package tray

import (
	"context"

	"porthole/app/agent"
	"porthole/app/messages"
)

// notice is a desktop notification. Its text is never markup.
type notice struct {
	title, body string
	asking      int // the viewer for whom it offers Allow and Deny, or 0
}

// announce tells the owner of each viewer who asks, comes in or gains control, and of each transfer of files.
func (t *tray) announce(ctx context.Context) {
	type announced struct {
		title string
		id    uint32
	}
	before := map[int]announced{}
	var lastTransfer int
	for status := range t.Agent.Watch(ctx) {
		lastTransfer = t.announceTransfers(ctx, status.Files.Transfers, lastTransfer)
		after := map[int]announced{}
		for _, v := range status.Viewers {
			n, last := viewerNotice(v), before[v.ID]
			if last.title != n.title {
				t.desktop.withdraw(ctx, last.id)
				last = announced{n.title, t.desktop.notify(ctx, n)}
				if _, known := before[v.ID]; !known && last.id == 0 && !t.desktop.hasTray(ctx) {
					t.OpenPage() // Nothing else on this desktop would show the viewer.
				}
			}
			after[v.ID] = last
			delete(before, v.ID)
		}
		for _, gone := range before {
			t.desktop.withdraw(ctx, gone.id)
		}
		before = after
	}
	for _, last := range before {
		t.desktop.withdraw(context.WithoutCancel(ctx), last.id)
	}
}

// announceTransfers shows one notice for the newest transfer after last, and returns its number.
func (t *tray) announceTransfers(ctx context.Context, transfers []agent.TransferStatus, last int) int {
	if len(transfers) == 0 || transfers[len(transfers)-1].Number <= last {
		return last
	}
	newest := transfers[len(transfers)-1]
	t.desktop.notify(ctx, notice{title: messages.Say("notice.transfer"), body: newest.Title})
	return newest.Number
}

func viewerNotice(v agent.ViewerStatus) notice {
	key, asking := "notice.connected", 0
	if v.Waiting {
		key, asking = "notice.asking", v.ID
	}
	if v.Control || v.Waiting && v.MayControl {
		key += ".control"
	}
	return notice{title: messages.Say(key), body: v.Name + "\n" + v.Origin, asking: asking}
}
