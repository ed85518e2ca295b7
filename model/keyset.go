package model

import (
	"encoding/binary"
	"math/bits"
)

// Salts keep apart the kinds of fact that share one keySet.
const (
	saltEvent = iota + 1
	// saltOver marks a call that was denied or has its result.
	saltOver
	saltAllowed
	saltVoided
	saltDenied
)

// hash is never zero, which a keySet takes for an empty slot.
func hash(salt uint64, s string) uint64 {
	mix := func(a, b uint64) uint64 {
		hi, lo := bits.Mul64(a^b, 0x9e3779b97f4a7c15)
		return hi ^ lo
	}
	h := mix(mix(salt, 0xd6e8feb86659fd93), uint64(len(s)))
	for ; len(s) >= 8; s = s[8:] {
		h = mix(h, binary.LittleEndian.Uint64([]byte(s[:8])))
	}
	var last uint64
	for i := range len(s) {
		last = last<<8 | uint64(s[i])
	}
	return max(mix(mix(h, last), 0xa0761d6478bd642f), 1)
}

// keySet holds 64-bit keys at about twelve bytes each, a third of what a map
// takes. It is the only part of a session that grows with its log.
type keySet struct {
	slots []uint64
	count int
	// under holds the keys from before a fork, and is only read.
	under *keySet
}

func (s *keySet) slot(key uint64) int {
	hi, _ := bits.Mul64(key, uint64(len(s.slots)))
	i := int(hi)
	for s.slots[i] != 0 && s.slots[i] != key {
		i++
		if i == len(s.slots) {
			i = 0
		}
	}
	return i
}

func (s *keySet) has(key uint64) bool {
	if key == 0 {
		return false
	}
	return s.count > 0 && s.slots[s.slot(key)] == key || s.under != nil && s.under.has(key)
}

func (s *keySet) add(key uint64) {
	if key == 0 {
		return
	}
	if s.count*5 >= len(s.slots)*4 {
		old := s.slots
		s.slots = make([]uint64, len(old)*3/2+16)
		for _, k := range old {
			if k != 0 {
				s.slots[s.slot(k)] = k
			}
		}
	}
	i := s.slot(key)
	if s.slots[i] == 0 {
		s.slots[i] = key
		s.count++
	}
}
