CREATE TEMP VIEW packing_rows AS
SELECT entry AS "#", label AS "Case", kernel AS Kernel, bytes(packed_bytes) AS Packed, figure(pack_us) AS "Pack, us",
       figure(time_us) AS "Launch, us", figure(pack_us / time_us) AS "Pack, in launches"
FROM plotted WHERE series = kernel AND time_us > 0 AND packed_bytes ORDER BY entry, place;
