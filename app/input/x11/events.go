package x11

import (
	"bytes"
	"errors"
	"image"
	"slices"
)

// Action is what a device did, numbered as the core protocol's events are.
type Action byte

// The actions of keyboards and pointers.
const (
	KeyPress Action = 2 + iota
	KeyRelease
	ButtonPress
	ButtonRelease
	Motion
)

// Event is one action of one device. Detail is the keycode or the button.
type Event struct {
	Action Action
	Detail byte
}

const (
	clientMessage = 33
	// markerMask addresses markers to listeners. It is Button5Motion, for which nobody else asks the root window.
	markerMask = uint32(1 << 12)
	// XInput numbers its raw events in the same order as Action, from this one.
	rawKeyPress = 13
)

// Fake queues an event; at matters only to Motion. All programs' XTEST events come from the same
// devices, so a marker goes ahead of each of ours, by which a Listener knows it.
func (c *Conn) Fake(e Event, at image.Point) {
	const sendEvent, fakeInput = 25, 2
	c.request(sendEvent, 0, c.root, markerMask,
		[]byte{clientMessage, 8, 0, 0}, c.root, c.marker, []byte{byte(e.Action), e.Detail, 19: 0})
	c.request(c.xtest, fakeInput, []byte{byte(e.Action), e.Detail, 7: 0}, c.root,
		uint64(0), int16(at.X), int16(at.Y), uint64(0))
}

// Devices are the XInput numbers of the devices that XTEST events come from.
type Devices struct{ Keyboard, Pointer uint16 }

// FakeDevices finds the XTEST devices of the first seat.
func (c *Conn) FakeDevices() (Devices, error) {
	const xiQueryDevice, allDevices = 48, uint32(0)
	var d Devices
	r, err := c.reply(c.request(c.xinput, xiQueryDevice, allDevices))
	if err != nil {
		return d, err
	}
	info := r[32:]
	for range order.Uint16(r[8:]) {
		id, classes, length := order.Uint16(info), order.Uint16(info[6:]), int(order.Uint16(info[8:]))
		switch name := info[12 : 12+length]; {
		case d.Keyboard == 0 && bytes.HasSuffix(name, []byte("XTEST keyboard")):
			d.Keyboard = id
		case d.Pointer == 0 && bytes.HasSuffix(name, []byte("XTEST pointer")):
			d.Pointer = id
		}
		info = info[12+(length+3)&^3:]
		for range classes {
			info = info[4*int(order.Uint16(info[2:])):]
		}
	}
	if d.Keyboard == 0 || d.Pointer == 0 {
		return d, errors.New("the X server has no XTEST devices")
	}
	return d, nil
}

// Down lists the keys or buttons that are down on one device.
func (c *Conn) Down(device uint16) ([]byte, error) {
	const queryDeviceState, valuatorClass = 30, 2
	r, err := c.reply(c.request(c.xinput, queryDeviceState, device))
	if err != nil {
		return nil, err
	}
	var down []byte
	state := r[32:]
	for range r[8] {
		for n := 0; state[0] != valuatorClass && n < 256; n++ {
			if state[4+n/8]>>(n%8)&1 != 0 {
				down = append(down, byte(n))
			}
		}
		state = state[state[1]:]
	}
	return down, nil
}

// ButtonFor returns the button to press for programs to see the given one; a left-handed owner swaps two.
func (c *Conn) ButtonFor(logical byte) (byte, error) {
	const getPointerMapping = 117
	r, err := c.reply(c.request(getPointerMapping, 0))
	if err != nil {
		return 0, err
	}
	if i := slices.Index(r[32:], logical); i >= 0 {
		return byte(i + 1), nil
	}
	return logical, nil
}

// Listener reports all input but that which a Conn faked, in this process or another. The server's
// key repeat and programs that warp the pointer cause no raw events, so they are not reported either.
type Listener struct {
	conn      *Conn
	fake      Devices
	announced Event
}

// Listen starts to listen, without taking input from anybody.
func (c *Conn) Listen() (*Listener, error) {
	const changeWindowAttributes, eventMask, xiSelectEvents = 2, uint32(1 << 11), 46
	fake, err := c.FakeDevices()
	if err != nil {
		return nil, err
	}
	c.listening = true
	c.request(changeWindowAttributes, 0, c.root, eventMask, markerMask)
	// One mask, for all devices, one word long.
	c.request(c.xinput, xiSelectEvents, c.root, []uint16{1, 0, 0, 1}, uint32(0b11111<<rawKeyPress))
	return &Listener{conn: c, fake: fake}, c.Sync()
}

// Next waits for an event.
func (l *Listener) Next() (Event, error) {
	for {
		p, err := l.conn.event()
		if err != nil {
			return Event{}, err
		}
		if p[0]&0x7f == clientMessage && order.Uint32(p[8:]) == l.conn.marker {
			l.announced = Event{Action(p[12]), p[13]}
		}
		// A master device repeats its source's events, and late if a grab has frozen it.
		source := order.Uint16(p[20:])
		if p[0] != packetGeneric || p[1] != l.conn.xinput || order.Uint16(p[10:]) != source {
			continue
		}
		e := Event{Action(p[8]-rawKeyPress) + KeyPress, p[16]}
		if e != l.announced || source != l.fake.Keyboard && source != l.fake.Pointer {
			return e, nil
		}
		l.announced = Event{}
	}
}
