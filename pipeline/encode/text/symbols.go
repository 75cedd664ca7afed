package text

const (
	orders    = 3
	guessBits = 18
	// A guess is a symbol, a count of its recent successes, and check bits that tell its context from others in the same slot.
	trustShift = symbolBits
	checkShift = symbolBits + 2
	symbolMask = 1<<symbolBits - 1
)

// predictor guesses the next symbol from the last sixteen, the last three and the last one:
// the rest of a word, the rest of a letter, and the column that followed before.
type predictor struct {
	guesses     [1 << guessBits]uint32
	long, short uint32 // rolling hashes
	slots       [orders]uint32
	checks      [orders]uint32
	wasNew      uint8 // a bit for each recent symbol

	hit     [orders * 4 * 4 * 2]odds
	isNew   [8]odds
	symbols [1 << symbolBits]odds
}

// follow moves the contexts past a symbol.
func (p *predictor) follow(symbol uint32) {
	mixed := symbol * hashFactor
	mixed ^= mixed >> 16
	p.long, p.short = p.long<<2+mixed, p.short<<11+mixed
	for i, context := range [orders]uint32{p.long, p.short, mixed} {
		h := (context + uint32(i)) * 0x85ebca6b
		p.slots[i], p.checks[i] = h>>(32-guessBits), (h^h>>9)<<checkShift
	}
}

// guess returns the symbol that the context of one order predicts, if any.
func (p *predictor) guess(order int) (symbol, trust uint32) {
	g := p.guesses[p.slots[order]]
	if g>>checkShift<<checkShift != p.checks[order] {
		return noSymbol, 0
	}
	return g & symbolMask, g >> trustShift & 3
}

// code writes a symbol; isNew says that its entry was made just now.
func (p *predictor) code(c *rangeCoder, symbol uint32, isNew bool) {
	var guess, trust [orders]uint32
	for i := range orders {
		guess[i], trust[i] = p.guess(i)
	}
	agreement := b2u(guess[0] == guess[1])<<1 | b2u(guess[1] == guess[2])
	hit, missed := false, uint32(0)
	for i := 0; i < orders && !hit; i++ {
		if g := guess[i]; g != noSymbol && (i == 0 || g != guess[0]) && (i < 2 || g != guess[1]) {
			hit = c.bit(&p.hit[((uint32(i)*4+trust[i])*4+agreement)*2+missed], g == symbol)
			missed = 1
		}
	}
	if !hit && !c.bit(&p.isNew[uint32(p.wasNew&3)<<1|missed], isNew) {
		c.tree(p.symbols[:], symbol)
	}
	for i := range orders {
		switch g := &p.guesses[p.slots[i]]; {
		case guess[i] == symbol:
			*g = p.checks[i] | min(trust[i]+1, 3)<<trustShift | symbol
		case trust[i] > 0:
			*g -= 1 << trustShift
		default:
			*g = p.checks[i] | symbol
		}
	}
	p.wasNew = p.wasNew<<1 | uint8(b2u(isNew))
	p.follow(symbol)
}

func b2u(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
