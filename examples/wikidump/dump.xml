<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">
  <!-- Made-up content. -->
  <siteinfo><base>https://wiki.example.org/wiki/Main_Page</base></siteinfo>
  <page>
    <title>Soldering evening</title><ns>0</ns><id>11</id>
    <revision><timestamp>2026-01-01T00:00:00Z</timestamp><text>{{Event
|start=2099-03-10 19:00
|end=2099-03-10 22:00
|description=Build a '''blinking badge''' at the [[Workshop]].
|location=Workshop
|cost=15
}}</text></revision>
  </page>
  <page>
    <title>Radio day</title><ns>0</ns><id>12</id>
    <revision><timestamp>2026-01-01T00:00:00Z</timestamp><text>On [[StartDate::4 April 2099]] at the [[Has location::Workshop]].
[[Category:Event]]</text></revision>
  </page>
  <page>
    <title>Workshop</title><ns>0</ns><id>13</id>
    <revision><timestamp>2026-01-01T00:00:00Z</timestamp><text>At [[Has address::11, rue des Exemples]] in [[Has city::8018, Strassen]].</text></revision>
  </page>
</mediawiki>
