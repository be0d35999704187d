# What a shell prints when a signal has ended a program, in the languages of glibc 2.36.
# zsh prints its own in lower case, and that counts only after a process id.

SIGKILL: [killed, Забіты, Безусловно прекъснат, Matat, Zabit (SIGKILL), Dræbt, Getötet,
  Σκοτώθηκε, Buĉita, Terminado (killed), Tapettu, Processus arrêté, Matado, Ubijen,
  Kilőve, Terbunuh, Ucciso, 強制終了, 죽었음, Nutraukta (killed), Drept, Geëlimineerd,
  Unicestwiony, Morto, Убито, Zabitý, Pobit, Убијен, Dödad, Süreç durduruldu, Вбито,
  Bị buộc kết thúc, 已杀死, 強制結束]

SIGILL: [Недапушчальнае прадпісаньне, Незаконна инструкция, La instrucció no és permesa,
  Nedovolená instrukce (SIGILL), Ulovlig instruktion (SIGILL),
  Ungültiger Maschinenbefehl, Ακατάλληλη εντολή, Miskomando, Instrucción ilegal,
  Virheellinen käsky, Instruction non permise, Instrucción non permitida,
  Nepropisna instrukcija, Érvénytelen utasítás, Instruksi tidak legal,
  Istruzione non consentita, 명령어가 잘못됨, Netaisyklinga instrukcija,
  Ulovlig instruksjon (SIGILL), Ongeldige instructie, Błędna instrukcja,
  Instrução ilegal, Недопустимая инструкция, Neprípustná inštrukcia, Nedovoljen ukaz,
  Неисправна инструкција, Otillåten instruktion, Yönerge kuraldışı,
  Помилкова інструкція, Chỉ lệnh không hợp lệ, 非法指令, 無效指令]

SIGSEGV: [Збой сэгмэнтацыі, Нарушение на разделянето(segfault), Violació de segment,
  Neoprávněný přístup do paměti (SIGSEGV), Segmentfejl, Speicherzugriffsfehler,
  Σφάλμα κατάτμησης (segmentation fault), Adres-eraro, Violación de segmento,
  Muistialueen ylitys, Erreur de segmentation, Fallo de segmento, Segmentacijska greška,
  Szegmentálási hiba, Kerusakan segmentasi, Errore di segmentazione, 세그멘테이션 오류,
  Segmentavimo klaida, Minnesegmentsfeil, Segmentatiefout, Naruszenie ochrony pamięci,
  Falta de segmentação, Falha de segmentação, Ошибка сегментирования, Chyba segmentácie,
  Napaka segmentacije, Неуспех сегментације, Segmenteringsfel, Parçalama arızası,
  Помилка адресування, Lỗi phân đoạn, 段错误, 程式記憶體區段錯誤]
