softdpa_add_test(card LIBRARIES softdpa_card)
