<?xml version="1.0" encoding="UTF-8"?>
<!-- Only the towns that the demo and the examples need. A real set-up uses the portal's listing. -->
<localisations>
  <localisation id="L04010010315525"><zipcode>L-2160</zipcode><city>LUXEMBOURG</city></localisation>
  <localisation id="L04010010151143"><zipcode>L-4208</zipcode><city>ESCH-SUR-ALZETTE</city></localisation>
  <localisation id="L04010010332012"><zipcode>L-7520</zipcode><city>MERSCH</city></localisation>
  <localisation id="L04010010472021"><zipcode>L-8018</zipcode><city>STRASSEN</city></localisation>
</localisations>
