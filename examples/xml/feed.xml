<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up content. -->
<rss version="2.0" xmlns:ev="http://purl.org/rss/1.0/modules/event/">
  <channel>
    <title>Library events</title>
    <item>
      <guid>reading-7</guid>
      <title>Reading for children</title>
      <link>https://library.example.org/reading</link>
      <description><![CDATA[<p>With <b>picture books</b>.</p>]]></description>
      <category>Family</category>
      <ev:startdate>2099-04-04T15:00:00+02:00</ev:startdate>
      <ev:enddate>2099-04-04T16:00:00+02:00</ev:enddate>
      <ev:location>Town Library</ev:location>
    </item>
    <item>
      <guid>sale-2</guid>
      <title>Book sale</title>
      <ev:startdate>2099-04-11</ev:startdate>
      <ev:location>Town Library</ev:location>
    </item>
  </channel>
</rss>
