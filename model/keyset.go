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
// takes.
type keySet struct {
	slots []uint64
	count int
	// order says, for each slot, how many keys came before its own. It is nil until a snapshot needs it.
	order []uint32
	// under holds the keys from before a fork, and is only read. It then had underCount of them.
	under      *keySet
	underCount int
}

func (s *keySet) fork() keySet { return keySet{under: s, underCount: s.count} }

// keepOrder lets the forks of a set stay right while the set grows.
func (s *keySet) keepOrder() {
	for ; s != nil; s = s.under {
		if s.order == nil {
			s.order = make([]uint32, len(s.slots))
		}
	}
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

func (s *keySet) has(key uint64) bool { return key != 0 && s.hasAmongFirst(s.count, key) }

func (s *keySet) hasAmongFirst(count int, key uint64) bool {
	if s.count > 0 {
		i := s.slot(key)
		if s.slots[i] == key && (count == s.count || s.order == nil || int(s.order[i]) < count) {
			return true
		}
	}
	return s.under != nil && s.under.hasAmongFirst(s.underCount, key)
}

func (s *keySet) add(key uint64) {
	if key == 0 {
		return
	}
	if s.count*5 >= len(s.slots)*4 {
		s.grow()
	}
	i := s.slot(key)
	if s.slots[i] != 0 {
		return
	}
	s.slots[i] = key
	if s.order != nil {
		s.order[i] = uint32(s.count)
	}
	s.count++
}

func (s *keySet) grow() {
	old := *s
	s.slots = make([]uint64, len(old.slots)*3/2+16)
	if old.order != nil {
		s.order = make([]uint32, len(s.slots))
	}
	for from, key := range old.slots {
		if key == 0 {
			continue
		}
		to := s.slot(key)
		s.slots[to] = key
		if old.order != nil {
			s.order[to] = old.order[from]
		}
	}
}
