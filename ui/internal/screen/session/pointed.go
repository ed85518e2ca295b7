package session

import "blaiseboard/model"

func (s *session) Pointed() (session model.SessionKey, event string) {
	if reader := s.reader(); reader != nil && s.Row != nil && reader.Selected() >= 0 {
		event = s.readerLog().Event(reader.Selected()).ID
	}
	return s.Key, event
}
