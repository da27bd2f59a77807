-- A made-up museum: its events and people do not exist. Every event repeats, so none ever ends.
-- museum.db is built from this file:  sqlite3 museum.db < museum.sql
CREATE TABLE places (id INTEGER PRIMARY KEY, name TEXT, street TEXT, postcode TEXT, town TEXT);
INSERT INTO places VALUES
    (1, 'Museum of Small Wonders', '25, rue des Exemples', 'L-2160', 'Luxembourg'),
    (2, 'Old Observatory', 'rue des Étoiles 3', '4208', 'Esch/Alzette'),
    (3, 'Station forecourt', 'place de la Gare', '7520', 'Miersch'),
    (4, 'Beech wood', NULL, NULL, NULL);

CREATE TABLE people (id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT);
INSERT INTO people VALUES (1, 'Anne', 'Muster'), (2, 'Pit', 'Beispill');

CREATE TABLE events (
    id INTEGER PRIMARY KEY, title TEXT, first_day TEXT, starts TEXT, ends TEXT, repeats TEXT,
    kind TEXT, ages TEXT, price TEXT, place INTEGER, meeting_point INTEGER, guide INTEGER,
    text_en TEXT, text_fr TEXT
);
INSERT INTO events VALUES
    (1, 'Fossil workshop', '2026-01-10', '14h30', '16h', 'FREQ=MONTHLY;BYDAY=2SA',
     'Workshop', '6 - 10 Joer', '7,50 €', 1, NULL, 1,
     'Split a slab of shale and take your ammonite home.',
     'Fendez une plaque de schiste et emportez votre ammonite.'),
    (2, 'Night under the stars', '16/01/2026', '22:00', '01:00', 'FREQ=MONTHLY;BYDAY=3FR',
     'Guided tour', '12+', 'Adults 8 €, children 4 €', 2, NULL, 2,
     'The big telescope, hot chocolate and, with luck, the rings of Saturn.',
     'Le grand télescope, un chocolat chaud et, avec un peu de chance, les anneaux de Saturne.'),
    (3, 'Birds at dawn', '25 janvier 2026', '7h', '9h30', 'FREQ=MONTHLY;BYDAY=4SU',
     'Excursion', NULL, 'Gratuit', 4, 3, 2,
     'A slow walk to learn ten songs. We lend binoculars.',
     'Une promenade tranquille pour apprendre dix chants. Jumelles prêtées.'),
    (4, 'Mushroom walk', '2026-10-04', '10:00', '12:00', 'FREQ=YEARLY;BYMONTH=10;BYDAY=1SU',
     'Excursion', NULL, '5', 4, NULL, 1,
     'Bring a basket. We check every find.',
     'Apportez un panier. Nous vérifions chaque trouvaille.'),
    (5, 'Behind the scenes', '2026-01-08', '18:00', '19:00', 'FREQ=MONTHLY;BYDAY=2TH',
     'Guided tour', 'adultes', 'entrée libre', 1, NULL, 1,
     'A curator opens the drawers that visitors never see.',
     'Une conservatrice ouvre les tiroirs que le public ne voit jamais.');
