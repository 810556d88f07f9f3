<resources><string name="offer">Offer of the day</string></resources>
